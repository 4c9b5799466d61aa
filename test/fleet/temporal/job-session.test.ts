import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../../lib/base/project.ts';
import { JobSession } from '../../../lib/fleet/executors/temporal/coordinator/job-session.ts';
import { Remote } from '../../../lib/fleet/executors/temporal/remote.ts';
import { openFleetRepository } from '../../../lib/fleet/repository.ts';
import { LocalBudget } from '../../../lib/runs/budget.ts';
import { Journal, readEvents } from '../../../lib/runs/journal.ts';
import { sandbox } from '../../support/index.ts';

const started = { type: 'turn-started', turn: 1, key: 'k', step: 's', label: 's', attempt: 1, agent: 'coder' };
const usage = (costUsd: number) => ({ type: 'usage', turn: 1, costUsd, tokens: 0 });

/** Returns a function that starts the coordinator's side of one job, or starts it again. */
async function coordinatorOfOneJob() {
  const box = sandbox();
  box.git('clone', '--quiet', '--bare', '.', '../hub.git');
  box.git('remote', 'add', 'hub', '../hub.git');
  const repository = await openFleetRepository(openProject(box.root));
  const coordinator = { repository, remote: await Remote.open(repository.checkout, 'hub') };
  const spec = { branch: 'lemnos/job/p/T-001', base: box.git('rev-parse', 'HEAD'), bring: [] };
  const jobRef = { job: 'job', coordinator: 'c' };
  let journal: Journal | undefined;
  onTestFinished(() => journal.close());

  return async () => {
    journal?.close();
    journal = await Journal.open(box.root, 'job', { workflow: 'job', subject: 'T-001', input: spec, roles: {} });
    const budget = new LocalBudget({ budgetUsd: 5, maxTokens: 1000 }, structuredClone(journal.state.spending));
    const context = { journal, budget, config: repository.project.config, signal: new AbortController().signal };
    const session = new JobSession(coordinator, { jobRef, execution: 'now', spec, context });
    return {
      budget,
      costs: () => readEvents(box.root, 'job').events.flatMap((event) => (event.type === 'usage' ? event.costUsd : [])),
      call: (attempt: number, method: string, argument = null, execution = 'now') =>
        session.answer({ jobRef, lease: { execution, attempt, worker: `w${attempt}` }, method, argument }),
    };
  };
}

test("only the latest worker's calls are accepted", async () => {
  const { call, costs } = await (await coordinatorOfOneJob())();
  await call(1, 'join');
  expect(await call(2, 'join')).toHaveProperty('brief');

  const report = { offset: 0, events: [started, usage(1)] };
  const late = [call(1, 'report', report), call(1, 'admit'), call(1, 'join'), call(3, 'join', null, 'earlier')];
  expect([await Promise.all(late), costs()]).toEqual([[null, null, null, null], []]);
  await call(2, 'report', report);
  expect(costs()).toEqual([1]);
});

test('across a restart, a report that comes twice counts once, and the turn in flight stays under the budget', async () => {
  const start = await coordinatorOfOneJob();
  const first = await start();
  await first.call(1, 'join');
  expect(await first.call(1, 'admit')).toEqual({ admitted: true, remainingUsd: 5 });
  await first.call(1, 'report', { offset: 0, events: [started, usage(2)] });

  const { call, costs, budget } = await start();
  expect(await call(1, 'report', { offset: 0, events: [started, usage(2), usage(3)] })).toEqual({});
  expect([costs(), budget.spent.costUsd]).toEqual([[2, 3], 3]);
  expect(await call(1, 'report', { offset: 3, events: [usage(5), { type: 'turn-ended', turn: 1 }] })).toMatchObject({
    exhausted: { code: 'budget' },
  });
  expect(await call(1, 'admit')).toMatchObject({ refused: { code: 'budget' } });
  expect(await call(1, 'report', { offset: 9, events: [usage(6)] })).toBeNull();
});

test("a panel's turns, side by side, each count against the budget", async () => {
  const { call, budget } = await (await coordinatorOfOneJob())();
  await call(1, 'join');
  const turns = [1, 2, 3];
  for (const turn of turns) await call(1, 'admit', turn);
  const events = [...turns.map((turn) => ({ ...started, turn })), ...turns.map((turn) => ({ ...usage(2), turn }))];
  expect(await call(1, 'report', { offset: 0, events })).toMatchObject({ exhausted: { code: 'budget' } });
  expect(budget.spent.costUsd).toBe(6);
});
