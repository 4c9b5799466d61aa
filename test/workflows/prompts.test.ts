import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openProject } from '../../lib/base/project.ts';
import { Documents } from '../../lib/documents/documents.ts';
import { taskSource } from '../../lib/workflows/background.ts';
import { relevantFiles } from '../../lib/workflows/relevant-files.ts';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';
import { planReview, task } from '../support/replies.ts';

const listing = (...paths) => `# A\n\n## Relevant Files\n\n${paths.map((path) => `- \`${path}\`: why\n`).join('')}`;

test("later steps get the user's words, the relevant files, the open remarks and their skills", async () => {
  const box = sandbox({ 'login.js': 'the old login\n' });
  const agent = scriptAgent(box, {
    task: task({ feedback: 'They want a login.' }),
    architecture: `${listing('login.js')}\n## System Architecture\n\nOne line changes.`,
    plan: '# Plan\n\n## Implementation Overview\n\nChange it.\n\n## Progress Checklist\n\n- [ ] Changed',
    'review-plan': planReview(95, [{ kind: 'implementation', text: 'Mind the lockout' }]),
  });
  box.configure({ verify: ['true'] });
  await box.lemnos('task', 'log in by *e-mail* only');
  await box.lemnos('plan');
  expect(await box.json('orch')).toMatchObject({ outcome: 'passed' });

  const having = (text) => agent.calls().flatMap(({ step, prompt }) => (prompt.includes(text) ? step : []));
  expect(having('log in by *e-mail* only')).toEqual(agent.steps());
  expect(having('<file path="login.js">\n```\nthe old login')).toEqual(['plan', 'review-plan', 'review-code']);
  expect(having('Mind the lockout')).toEqual(['implement', 'review-code']);
  expect(['Architecture', 'Design', 'Implementation'].map((skill) => having(`<skill>\n# ${skill}\n`))).toEqual([
    ['architecture'],
    ['plan'],
    ['implement'],
  ]);
  // What a provider can cache: these prompts are the same from the task to the end of the files.
  const starts = ['plan', 'review-plan', 'review-code'].map(
    (step) => /<task .*<\/file>/s.exec(agent.calls(step)[0].prompt)[0],
  );
  expect(new Set(starts).size).toBe(1);
});

test("a feature's tasks carry the words that asked for it", async () => {
  const box = sandbox();
  scriptAgent(box);
  const words = 'accounts\n\n## Not a section\n\n```\nx';
  await box.lemnos('feature', words);
  box.write({ '.task/100_1_10-sign-up.md': '# Task: Sign up\n' });
  const documents = new Documents(box.root);
  expect(taskSource(documents.findTask('100_1_10'), documents).request).toBe(words);
});

test('only plain text files of the project are quoted, as far as they fit', async () => {
  const files = { '.env': 'KEY', '.gitignore': 'key.txt', 'key.txt': 'KEY', 'a.png': '\0', 'big.js': 'x'.repeat(50) };
  const box = sandbox({ ...files, 'prod.env': 'KEY', 'secrets/key': 'KEY', 'src/a b.js': 'a', 'c.js': 'c' });
  symlinkSync('key.txt', box.path('link.txt'));
  box.configure({ digestTokens: { files: 10 }, sandbox: { denyRead: ['secrets'] } });
  const architecture = listing(
    ...Object.keys(files),
    'prod.env',
    'secrets/key',
    'link.txt',
    '../x',
    '/x',
    'src',
    '*',
    'gone.js',
    './src/a b.js',
    'c.js:3',
  );

  expect(await relevantFiles(openProject(box.root), architecture)).toEqual([
    { path: 'src/a b.js', text: 'a' },
    { path: 'c.js', text: 'c' },
  ]);
});
