// The sample is a project as format version 2 left it. record-stored.ts shows what was done in it.
import { expect, test } from 'vitest';
import { landed } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { readRecording, restore, scriptUsersAgent } from './journals/recording.ts';

function storedProject() {
  const box = sandbox();
  restore(box, readRecording(2, 'stored'));
  return { box, agent: scriptUsersAgent(box) };
}

test('its tasks, decisions, questions, evidence and eval read whole', async () => {
  const { box } = storedProject();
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
  const { box, agent } = storedProject();
  const waiting = box.list('.lemnos/runs').findLast((id) => id.includes('-orch-'));

  expect((await box.json('answer', 'expires_at', '--run', waiting)).outcome).toBe('passed');
  await box.lemnos('answer', 'orders', '--run', 'T-002');

  expect(landed(box)).toEqual(['feat(T-001): Lands', 'feat(T-002): Waits']);
  expect(agent.calls().filter(({ step }) => /plan|architecture/.test(step))).toEqual([]);
  expect(agent.calls()[0].prompt).toContain('expires_at');
});

test('its passed run is undone, and its undone run is brought back', async () => {
  const { box } = storedProject();
  const [logout, banner] = box.list('.lemnos/runs').filter((id) => id.includes('-orch-'));

  await box.lemnos('undo', logout);
  await box.lemnos('undo', `undo-${banner}`);

  expect([box.exists('logout.js'), box.exists('banner.js')]).toEqual([false, true]);
});
