import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readChecklist, withTicks } from '../../lib/documents/checklist.ts';
import { digest } from '../../lib/documents/digest.ts';
import { Documents } from '../../lib/documents/documents.ts';
import { asProse, Markdown } from '../../lib/documents/markdown.ts';
import { parseName, slugify } from '../../lib/documents/names.ts';
import { nextTaskName } from '../../lib/documents/numbering.ts';
import { documentProblems } from '../../lib/documents/problems.ts';
import { parseTask } from '../../lib/documents/task.ts';
import { taskFile } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';

const seeded = { seed: 1, numRuns: 300 };
const open = (files) => new Documents(sandbox(files).root);
const tasksNamed = (...paths) => Object.fromEntries(paths.map((path) => [path, taskFile(path)]));
const markdownish = fc
  .array(
    fc.constantFrom('# h', '## h', '---', '===', '```', '~~~', '<!--', '<pre>', '- a', '> # q', '    x', 'text', ''),
  )
  .map((lines) => lines.join('\n'));

test.each([
  ['Add OAuth2 login to the admin area of the site', 'add-oauth2-login-to-the-admin-area'],
  ["Don't crash on café", 'dont-crash-on-cafe'],
  ['用户登录', '用户登录'],
  ['Вход пользователей', 'вход-пользователей'],
  ['हिन्दी लॉगिन', 'हिन्दी-लॉगिन'],
  ['🎉!', 'task'],
])('the slug of %j', (title, slug) => {
  expect(slugify(title, 'task')).toBe(slug);
});

test('any title gives a short, safe file name', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 400, size: 'max' }), (title) => {
      const slug = slugify(title, 'task');
      expect(slug).toMatch(/^[\p{L}\p{N}\p{M}]+(-[\p{L}\p{N}\p{M}]+){0,6}$/u);
      expect(Buffer.byteLength(slug)).toBeLessThanOrEqual(120);
    }),
    seeded,
  );
});

test.each([
  [[], '0010'],
  [['.task/10-a.md', '.task/90-b.md'], '100'],
  [['.task/010-a.md', '.task/025-b.md'], '035'],
  [['.task/0030-a.md', '.task/100_1_10-b.md', '.task/auth.md'], '0040'],
  [['.issue/40-a.md'], '50'],
])('after %j comes %s', (paths, id) => {
  expect(nextTaskName(open(tasksNamed(...paths)), 'x').id).toBe(id);
});

test("a feature's task with a plain id is neither counted nor clashed with", () => {
  const ofFeature = taskFile('Old', '\n**Parent Feature:** 100\n');
  const documents = open({ ...tasksNamed('.task/10-a.md'), '.task/20-b.md': ofFeature, '.task/110-c.md': ofFeature });
  expect(nextTaskName(documents, 'x').id).toBe('30');
});

test('a task is found by path, id or slug, and never by a guess', () => {
  const documents = open(
    tasksNamed('.task/0010-user-login.md', '.task/20-user-logout.md', '.task/20-cache.md', '.task/auth.md'),
  );
  for (const name of ['10', '0010', 'user-login', 'login', '@.task/0010-user-login.md', './.task/0010-user-login.md']) {
    expect(documents.findTask(name).id).toBe('0010');
  }
  expect(documents.findTask('auth').path).toBe('.task/auth.md');
  expect(() => documents.findTask('20')).toThrow('could be .task/20-cache.md, .task/20-user-logout.md');
  expect(() => documents.findTask('user')).toThrow('could be');
  expect(() => documents.findTask('1')).toThrow('No task');
  expect(() => documents.findTask('../home/.gitconfig')).toThrow('is outside');
});

test.each([
  ['None', [], []],
  ['store, sign-up', ['10', '20'], []],
  ['- 10 - store\n- `.task/20-sign-up.md`', ['10', '20'], []],
  ['Needs the store from task 10 first', ['10'], []],
  ['store, payments', ['10'], ['payments']],
  ['- A database, version 20', [], ['A database, version 20']],
  ['- A database\n\n## Notes\n\n**Prior Tasks This Builds Upon:**\n20 - sign-up', ['20'], ['A database']],
])('dependencies %j', (text, ids, unresolved) => {
  const documents = open({
    ...tasksNamed('.task/10-store.md', '.task/20-sign-up.md'),
    '.task/30-x.md': taskFile('X', `\n## Dependencies\n\n${text}\n`),
  });
  const found = documents.dependenciesOf(documents.findTask('30'));
  expect([found.tasks.map(({ id }) => id), found.unresolved]).toEqual([ids, unresolved]);
});

test.each([
  ['CRLF and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['front matter after blank lines', (text) => `\n\n---\nowner: ada\n---\n${text}`],
  ['a title above the front matter', (text) => text.replace('\n', '\n---\nowner: ada\n---\n')],
  ['upper-case headings', (text) => text.replace(/^## .*/gm, (heading) => heading.toUpperCase())],
])('a task saved with %s reads the same', (_, save) => {
  const read = (text) => ({ ...open({ '.task/10-a.md': text }).findTask('10'), text: '' });
  expect(read(save(taskFile('Login')))).toEqual(read(taskFile('Login')));
});

test.each(['js', 'JS', 'javascript'])('---%s front matter is never evaluated', (language) => {
  const documents = open({
    '.task/10-a.md': `---${language}\n{ x: (globalThis.evaluated = true) }\n---\n${taskFile('Login')}`,
  });
  expect([documents.findTask('10').title, globalThis.evaluated]).toEqual(['Login', undefined]);
});

test('damaged files and cycles are named, and hide no other task', () => {
  const documents = open({
    '.task/10-a.md': taskFile('A', '\n## Dependencies\n\n20\n'),
    '.task/20-b.md': taskFile('B', '\n## Dependencies\n\n10\n'),
    '.task/30-c.md': '---\nowner: [ada\n---\n# C',
    '.task/40-d.md': 'x'.repeat(600_000),
    '.task/50-e.md': '',
  });
  expect(documents.tasks().map(({ id }) => id)).toEqual(['10', '20']);
  const causes = [
    /30-c.md: the front matter is not valid YAML/,
    /40-d.md has 600000 bytes/,
    /50-e.md is empty/,
    /10-a → 20-b → 10-a/,
  ];
  expect(documentProblems(documents)).toEqual(
    causes.map((cause) => ({ level: 'error', message: expect.stringMatching(cause) })),
  );
});

test('boxes in code are no items, and a plan without a checklist section counts all its boxes', () => {
  const text = '## Steps\n\n```\n- [ ] sample\n```\n\n- [X] one\n  - [ ] nested\n';
  expect(readChecklist(text).map(({ text, done }) => [text, done])).toEqual([
    ['one', true],
    ['nested', false],
  ]);
  expect(withTicks(text, ['one', 'nested', 'sample'])).toBe(text.replace('[ ] nested', '[x] nested'));
  expect(readChecklist(`${text}\n## Progress Checklist\n\n- [ ] only\n`)).toHaveLength(1);
});

test('prose neither starts a section nor swallows the next', () => {
  fc.assert(
    fc.property(markdownish, (text) => {
      expect(new Markdown(`## A\n\n${asProse(text)}\n\n## B`).sections.map(({ heading }) => heading)).toEqual([
        'A',
        'B',
      ]);
    }),
    { ...seeded, numRuns: 2000 },
  );
});

test('a digest keeps to its size', () => {
  fc.assert(
    fc.property(
      markdownish,
      fc.integer({ min: 1, max: 40 }),
      (text, tokens) => digest(text.repeat(9), tokens).length <= 4 * tokens,
    ),
    seeded,
  );
});

test.each([
  ['Done', true],
  ['✅ COMPLETED', true],
  ['Not yet complete', false],
  ['To be done', false],
  ['50% complete', false],
])('a task whose status is "%s" is closed: %s', (status, closed) => {
  expect(parseTask(parseName('.task', '10-a.md'), taskFile('A', `\n**Status:** ${status}\n`)).closed).toBe(closed);
});

test('items of one text are ticked only as often as they are named', () => {
  const plan = '- [ ] Test\n- [x] Test\n- [ ] Test\n';
  expect(withTicks(plan, ['Test'], ['Test'])).toBe(plan);
  expect(withTicks(plan, ['Test'], ['Test', 'Test'])).toBe('- [x] Test\n- [x] Test\n- [ ] Test\n');
});
