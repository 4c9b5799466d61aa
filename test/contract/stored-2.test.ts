// The samples are projects as format version 2 left them. journals/projects.ts shows what was done in them.
import { expect, test } from 'vitest';
import { landed } from '../support/fleet.ts';
import { storedProject } from './journals/resume.ts';

test('its tasks, decisions, questions, evidence and eval read whole', async () => {
  const { box } = storedProject('stored');
  const { tasks, questions, warnings } = await box.json('status');

  expect(warnings).toEqual([]);
  expect(tasks.map(({ title, state, attention }) => `${title}: ${attention ?? state}`)).toEqual([
    'Short: accepted',
    'Asks: waiting',
    'Lands: landed',
    'Waits: waiting',
    'add a logout: done',
  ]);
  expect(questions.map(({ questions: [{ text }] }) => text).sort()).toEqual(['Which column?', 'Which table?']);
  expect((await box.json('fleet', 'accept', '--dry-run')).tickets).toMatchObject([
    { id: 'T-001', evidence: 'checked', report: expect.stringContaining('node --test') },
  ]);
  const evalRun = box.list('.lemnos/runs').find((id) => id.includes('-eval-'));
  expect((await box.json('poll', evalRun)).result.arms).toMatchObject({ bare: { cases: 1, solved: 1 } });
});

test('its waiting run and its waiting job take their answers, and repeat no turn', async () => {
  const { box, agent } = storedProject('stored');
  const waiting = box.list('.lemnos/runs').findLast((id) => id.includes('-orch-'));

  expect((await box.json('answer', 'expires_at', '--run', waiting)).outcome).toBe('passed');
  await box.lemnos('answer', 'orders', '--run', 'T-002');

  expect(landed(box)).toEqual(['feat(T-001): Lands', 'feat(T-002): Waits']);
  expect(agent.calls().filter(({ step }) => /plan|architecture/.test(step))).toEqual([]);
  expect(agent.calls()[0].prompt).toContain('expires_at');
});

test('its passed run is undone, and its undone run is brought back', async () => {
  const { box } = storedProject('stored');
  const [logout, banner] = box.list('.lemnos/runs').filter((id) => id.includes('-orch-'));

  await box.lemnos('undo', logout);
  await box.lemnos('undo', `undo-${banner}`);

  expect([box.exists('logout.js'), box.exists('banner.js')]).toEqual([false, true]);
});

test('its imported tickets are matched again, and only those that landed are merged and ticked', async () => {
  const { box } = storedProject('tickets');

  for (const file of ['tasks.json', 'backlog', 'issues.jsonl'])
    expect((await box.json('to-tickets', file)).tickets).toMatchObject([{ change: 'unchanged' }]);
  expect((await box.json('fleet', 'accept')).tickets).toMatchObject([
    { id: 'T-001', verified: true },
    { id: 'T-003', verified: false },
  ]);

  expect(box.git('ls-files', '*.js')).toBe('loginT-001.js\nloginT-003.js');
  expect(box.read('tasks.md')).toBe('- [x] Lands\n');
  expect(box.read('backlog/tasks/task-1 - Short.md')).toContain('status: Done');
  expect(box.read('tasks.json')).toContain('pending');
});

test('its archive is restored, its revision undone, and its review and its short plan are taken up', async () => {
  const { box, agent } = storedProject('documents', { implement: { write: { 'logout.js': '// Closed.\n' } } });

  await box.lemnos('archive', '10', '--restore');
  await box.lemnos('undo', 'revise');
  await box.lemnos('review-fix');
  await box.lemnos('plan', '20');

  expect(box.exists('.task/0010-add-a-logout.md')).toBe(true);
  expect(box.read('.feature/100-accounts.md')).toContain('People can sign up');
  expect(agent.calls('implement')[0].prompt).toContain('The session stays open');
  expect(agent.calls('refine-plan')[0].prompt).toMatch(/Any provider/);
  expect(agent.calls('refine-plan')[0].prompt).toMatch(/Mind the clock/);
});

test("its own commands go on from a question and from the budget", async () => {
  const { box } = storedProject('documents', { explain: 'It adds.' });
  const { runs } = await box.json('status');
  const [asking, stopped] = ['greet', 'explain'].map((name) => runs.find(({ subject }) => subject.includes(name)).runId);

  expect((await box.json('answer', 'Ada', '--run', asking)).report).toBe('Hello, Ada');
  expect((await box.json('resume', stopped, '--budget', '1')).report).toBe('It adds.');
});
