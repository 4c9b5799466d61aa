import { expect, test } from 'vitest';
import { shop } from '../support.ts';

const HEPHA = `# Backlog

**Requirement**: A shop

\`\`\`yaml
# in order
tasks:
  - id: TASK-001
    title: Cart
    state: Done
    depends_on:
  - id: 2
    title: Pay
    state: blocked
    depends_on: [TASK-003, TASK-009]
    acceptance:
      - exit code: 0
    files_hint: [src/pay.ts]
  - id: TASK-003
    title: Tax
    depends_on: [TASK-001]
\`\`\`
`;

const SPEC_KIT = `# Tasks

\`\`\`
- [ ] T000 An example
\`\`\`

## Phase 1

- [x] T001 Set up
- [ ] T002 [P] [US1] Model in src/model.ts
- [ ] T003 [P] Docs (depends on T005)

## Phase 2

- [ ] T004 Service (depends on T001, T099)
- [ ] T005 Polish

## Sign-off

- [ ] T001 – T003 all done
`;

const OPEN_SPEC = '## 1. Model\n\n- [ ] 1.1 Fields\n- [X] 1.2 Tests\n\n## 2. Docs\n\n- [ ] 2.1 Guide\n';
const KIRO =
  '# Plan\n\n- [-] 1. Schema\n  - [x] 1.1 Tables\n    - Users first\n  - [ ]* 1.2 Properties\n\n- [ ] 2. Checkpoint\n';

/** Each ticket as `title status <dependencies`. */
async function imported(file, text) {
  const { map, call } = shop({ [file]: text });
  const mapping = await map(file);
  expect((await map(file)).tickets.filter(({ change }) => change !== 'unchanged')).toEqual([]);
  const tickets = await call('list');
  const line = ({ title, status, depends_on }) =>
    `${title.split(' ')[0]}${status === 'done' ? ' done' : ''} <${depends_on.map((id) => id.at(-1))}`;
  return { ...mapping, tickets, lines: tickets.map(line) };
}

test.each([
  ['hepha', '.autopilot/backlog.md', HEPHA, ['Cart done <', 'Pay <3', 'Tax <1'], ['TASK-009']],
  [
    'spec-kit',
    'specs/1/tasks.md',
    SPEC_KIT,
    ['Set done <', 'Model <1', 'Docs <5,1', 'Service <1,2,3', 'Polish <'],
    ['T099'],
  ],
  ['OpenSpec', 'openspec/changes/a/tasks.md', OPEN_SPEC, ['Fields <', 'Tests done <1', 'Guide <1,2'], []],
  ['Kiro', '.kiro/specs/a/tasks.md', KIRO, ['Tables done <', 'Properties <1', 'Checkpoint <1'], []],
])('%s keeps its order, dependencies and done marks, also from Windows', async (format, file, text, lines, missing) => {
  const unresolved = missing.map((dependency) => ({ dependency }));
  for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
    expect(await imported(file, saved)).toMatchObject({ format, lines, unresolved });
  }
});

test('details come along', async () => {
  const [, pay] = (await imported('backlog.md', HEPHA)).tickets;
  expect(pay).toMatchObject({ blocked: true, acceptance_criteria: ['exit code: 0'], files: ['src/pay.ts'] });
  expect((await imported('tasks.md', SPEC_KIT)).tickets[1]).toMatchObject({ labels: ['US1'], files: ['src/model.ts'] });
  expect((await imported('tasks.md', KIRO)).tickets[0].description).toMatch(/Schema\n\n- Users first$/);
});

test('what is not understood is reported', async () => {
  expect((await imported('tasks.md', KIRO)).warnings).toEqual([]);
  expect((await imported('tasks.md', SPEC_KIT)).warnings).toEqual([expect.stringMatching(/1 line .* all done$/)]);
  const { warnings } = await imported('backlog.md', HEPHA.replace('Done', 'shipped'));
  expect(warnings).toEqual(['TASK-001 has the unknown state "shipped", and counts as open.']);
});

test('a generated backlog.md stands for the JSON beside it', async () => {
  const json = '{"tasks":[{"id":"A","title":"Cart","acceptance":[{"id":"1","given":"a","when":"b","then":"c"}]}]}';
  const { map, on } = shop({ '.hepha/backlog.json': json, '.hepha/backlog.md': '# Generated' });
  expect((await map('.hepha/backlog.md')).file).toBe('.hepha/backlog.json');
  expect((await on('T-001', 'get')).acceptance_criteria).toEqual(['Given a, when b, then c']);
});

test.each([
  ['notes.md', '# Ideas\n\n- [ ] Fly\n', 'notes.md is not a task, plan or feature'],
  ['package.json', '{}', 'package.json is not a task, plan or feature'],
  ['backlog.md', HEPHA.replace('id: 2', 'id: TASK-001'), 'two tasks with the id TASK-001'],
  ['backlog.md', HEPHA.replace('[TASK-001]', '[2]'), 'cycle: 2 → TASK-003 → 2'],
  ['backlog.md', HEPHA.replace('title: Tax', 'title: a: b'), 'cannot be read as a hepha backlog'],
])('%s is refused (%#)', async (file, text, cause) => {
  const { box, map } = shop({ [file]: text });
  await expect(map(file)).rejects.toThrow(cause);
  expect(box.exists('.opencode')).toBe(false);
});

test('tickets follow their titles when a backlog is renumbered, and a dropped one is named', async () => {
  const { box, map, call } = shop({
    'tasks.md': '- [ ] T001 Set up\n- [ ] T002 Log in\n- [ ] T003 Drop me\n- [ ] T004 Old words\n',
  });
  await map('tasks.md');
  await call('update', { ticket_id: 'T-002', status: 'done' });
  box.write({ 'tasks.md': '- [ ] T001 Set up\n- [ ] T002 Rate limits\n- [ ] T003 Log in\n- [ ] T004 New words\n' });

  const { tickets, warnings } = await map('tasks.md');

  expect(tickets.map(({ id, title, status }) => `${id} ${title} ${status}`)).toEqual([
    'T-001 Set up product-backlog',
    'T-005 Rate limits product-backlog',
    'T-002 Log in done',
    'T-004 New words product-backlog',
  ]);
  expect(warnings).toEqual([expect.stringContaining('T-003 (Drop me) is no longer in tasks.md')]);
});

test('a ticket that cannot be read is not made again, and a backlog over the limit is refused', async () => {
  const many = Array.from({ length: 1001 }, (_, index) => `- [ ] T${index} A\n`).join('');
  const { box, map } = shop({ 'tasks.md': '- [ ] T001 Set up\n', 'big/tasks.md': many });
  const file = `.opencode/tasks/${(await map('tasks.md')).project}/T-001.md`;
  box.write({ [file]: `<<<<<<< HEAD\n${box.read(file)}` });
  await expect(map('tasks.md')).rejects.toThrow(/may have a ticket: .*T-001.md cannot be read/);
  await expect(map('big/tasks.md')).rejects.toThrow('1001 tasks, over the limit of 1000');
});

test('a sprint takes a done or claimed ticket as it is', async () => {
  const { map, call } = shop({ 'tasks.md': '- [x] T001 A\n- [ ] T002 B\n- [ ] T003 C\n' });
  await map('tasks.md');
  await call('update', { ticket_id: 'T-002', status: 'in-progress' });
  await call('plan_sprint', { ticket_ids: ['T-001', 'T-002', 'T-003'] });
  expect((await call('list', { sprint: 'S-01' })).map(({ status }) => status)).toEqual([
    'done',
    'in-progress',
    'sprint-backlog',
  ]);
});
