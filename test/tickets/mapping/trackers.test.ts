import { expect, test } from 'vitest';
import { openProject } from '../../../lib/base/project.ts';
import { tickBacklogs } from '../../../lib/tickets/mapping/tick-backlogs.ts';
import { openStore } from '../../../lib/tickets/store.ts';
import { shop } from '../support.ts';

const TASKS = [
  { id: 1, title: 'Heat', status: 'done', dependencies: [] },
  { id: 2, title: 'Bake', status: 'pending', dependencies: [1], subtasks: [{ id: 1, title: 'Set a timer' }] },
];
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const backlogMd = (id, title, fields) => ({
  [`backlog/tasks/task-${id} - ${title}.md`]: `---\nid: task-${id}\ntitle: ${title}\n${fields}\n---\n\n## Acceptance Criteria\n\n- [ ] #1 It is hot\n`,
});
const bead = (id, title, status, more = {}) =>
  `${JSON.stringify({ id, title, status, issue_type: 'task', ...more })}\n`;
const link = (type, depends_on_id) => ({ type, depends_on_id });

const BACKLOGS = {
  'Task Master': ['tasks.json', { 'tasks.json': json({ tasks: TASKS }) }],
  'Task Master with tags': ['tasks.json', { 'tasks.json': json({ bakery: { tasks: TASKS } }) }],
  'Backlog.md': [
    'backlog',
    { ...backlogMd(1, 'Heat', 'status: Done'), ...backlogMd(2, 'Bake', 'status: To Do\ndependencies: [task-1]') },
  ],
  beads: [
    'issues.jsonl',
    {
      'issues.jsonl':
        bead('b-1', 'Heat', 'closed') +
        bead('b-2', 'Bread', 'open', { issue_type: 'epic', dependencies: [link('blocks', 'b-1')] }) +
        bead('b-3', 'Bake', 'open', { dependencies: [link('parent-child', 'b-2')] }),
    },
  ],
  'a list': ['tasks.md', { 'tasks.md': '- [x] 1. Heat\n- [~] 2. Bake  \n' }],
};
const fromWindows = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]));

test.each(Object.keys(BACKLOGS))('%s keeps what is done and what waits', async (name) => {
  const [path, files] = BACKLOGS[name];
  const { map, call } = shop(fromWindows(files));
  expect((await map(path)).warnings).toEqual([]);
  expect(await call('list')).toMatchObject([
    { title: 'Heat', status: 'done' },
    { title: 'Bake', status: 'product-backlog', depends_on: ['T-001'] },
  ]);
});

test.each([
  ['a list', (text) => text.replace('[~]', '[x]')],
  ['Backlog.md', (text) => text.replace('To Do', 'Done')],
  ['beads', (text) => text],
])('in %s, a finished task is marked and nothing else changes', async (name, expected) => {
  const [path, files] = BACKLOGS[name];
  const { box, map, on } = shop(fromWindows(files));
  await map(path);
  await on('T-002', 'update', { status: 'done' });

  const notes = await tickBacklogs(openStore(openProject(box.root)));

  expect(notes).toEqual([expect.stringMatching(name === 'beads' ? /yourself: "Bake"/ : /^Ticked .*"Bake"/)]);
  for (const [file, text] of Object.entries(fromWindows(files))) expect(box.read(file)).toBe(expected(text));
});

test("Task Master's subtasks are todos, and are finished with their task", async () => {
  const { box, map, on } = shop(BACKLOGS['Task Master with tags'][1]);
  await map('tasks.json');
  expect((await on('T-002', 'update', { status: 'done' })).todos).toEqual([{ text: 'Set a timer', done: false }]);
  await tickBacklogs(openStore(openProject(box.root)));
  expect(JSON.parse(box.read('tasks.json')).bakery.tasks[1]).toMatchObject({
    status: 'done',
    subtasks: [{ status: 'done' }],
  });
});

test('a box is not ticked for other work that has taken its number', async () => {
  const { box, map, on } = shop({ 'tasks.md': '- [ ] T001 Bake\n' });
  await map('tasks.md');
  await on('T-001', 'update', { status: 'done' });
  box.write({ 'tasks.md': '- [ ] T001 Brew\n' });
  expect(await tickBacklogs(openStore(openProject(box.root)))).toEqual([]);
});

test.each([
  ['issues.jsonl', `${bead('b-1', 'Heat', 'open')}{"id":`, 'Line 2 of issues.jsonl cannot be read'],
  ['tasks.json', json({ tasks: [...TASKS, { id: 3 }] }), "cannot be read as Task Master's tasks"],
  ['tasks.json', json({ tasks: [{ label: 'build', command: 'make' }] }), /tasks.json (is not|cannot be read)/],
])('%s is refused whole (%#)', async (file, text, cause) => {
  const { box, map } = shop({ [file]: text });
  await expect(map(file)).rejects.toThrow(cause);
  expect(box.exists('.opencode')).toBe(false);
});
