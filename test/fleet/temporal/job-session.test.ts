import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../../lib/base/project.ts';
import { JobSession } from '../../../lib/fleet/executors/temporal/coordinator/job-session.ts';
import { openFleetRepository } from '../../../lib/fleet/repository.ts';
import { Remote } from '../../../lib/fleet/transport/remote.ts';
import { LocalBudget } from '../../../lib/runs/budget.ts';
import { Journal, readEvents } from '../../../lib/runs/journal.ts';
import { sandbox } from '../../support/index.ts';

const started = { type: 'turn-started', turn: 1, key: 'k', step: 's', label: 's', attempt: 1, agent: 'coder' };
const usage = (costUsd: number) => ({ type: 'usage', turn: 1, costUsd, tokens: 0 });
const ended = { type: 'turn-ended', turn: 1 };
const { signal } = new AbortController();
const progress = (ref: string, events = [], pushed = 0) => ({ ref, worker: 'w', pushed, events });

/** `start` starts the coordinator's side of one job, or starts it again. */
async function coordinatorOfOneJob() {
  const box = sandbox();
  box.git('clone', '--quiet', '--bare', '.', '../hub.git');
  box.git('remote', 'add', 'hub', '../hub.git');
  const repository = await openFleetRepository(openProject(box.root));
  const remote = await Remote.open(repository, 'hub');
  const coordinator = { repository, remote, name: 'c', dispatch: { heartbeatSeconds: 30 } };
  const spec = { ticket: { id: 'T-001' }, branch: 'lemnos/job/p/T-001', base: box.git('rev-parse', 'HEAD'), bring: [] };
  let journal: Journal | undefined;
  onTestFinished(() => journal.close());

  return {
    costs: () => readEvents(box.root, 'job').events.flatMap((event) => (event.type === 'usage' ? event.costUsd : [])),
    async pushCheckpoint(ref: string, events, ending?) {
      const content = { ref, events, ending, work: spec.base };
      await remote.send(ref, { content, commits: [spec.base] }, []);
    },
    async start() {
      journal?.close();
      journal = await Journal.open(box.root, 'job', { workflow: 'job', subject: 'T-001', input: spec, roles: {} });
      const budget = new LocalBudget({ budgetUsd: 5, maxTokens: 1000 }, structuredClone(journal.state.spending));
      const session = new JobSession(coordinator, spec, { journal, budget, config: repository.project.config, signal });
      return {
        budget,
        session,
        advance: async (previous?) => (await session.advance(previous))?.assignment.ref,
        admit: async (report, id: string) => (await session.receive(report)).admit(id, undefined, signal),
      };
    },
  };
}

test('what an attempt pushed is kept, and nothing is taken from it once another has begun', async () => {
  const { start, costs, pushCheckpoint } = await coordinatorOfOneJob();
  const { session, advance, admit } = await start();
  const first = await advance();
  await pushCheckpoint(first, [started, usage(1), ended]);
  const second = await advance(first);

  await pushCheckpoint(first, [started, usage(1), ended, usage(2)], { result: {} });
  await expect(session.receive(progress(first, [], 4))).rejects.toThrow('no longer wants');
  await expect(admit(progress(first), 'a')).rejects.toThrow('no longer wants');
  expect([await advance(second), costs()]).toEqual([expect.any(String), [1]]);
});

test('only the ending of the attempt before ends the job', async () => {
  const { start, pushCheckpoint } = await coordinatorOfOneJob();
  const first = await start();
  const ref = await first.advance();
  await pushCheckpoint(ref, [], { failure: { kind: 'stopped' } });
  expect(await first.advance(ref)).toBeUndefined();

  const { advance } = await start();
  expect(await advance(await advance())).toEqual(expect.any(String));
});

test('across a restart, a report that comes twice counts once, and the turn in flight stays under the budget', async () => {
  const { start, costs, pushCheckpoint } = await coordinatorOfOneJob();
  const first = await start();
  const ref = await first.advance();
  expect(await first.admit(progress(ref), 'a')).toEqual({ result: { remainingUsd: 5 } });
  await first.session.receive(progress(ref, [started, usage(2)]));

  const { session, budget, admit } = await start();
  await session.receive(progress(ref, [started, usage(2), usage(3)]));
  await session.receive(progress(ref, [started]));
  expect([costs(), budget.spent.costUsd, session.overspending()]).toEqual([[2, 3], 3, undefined]);
  await session.receive(progress(ref, [started, usage(2), usage(3), usage(5)]));
  expect(session.overspending()).toMatchObject({ code: 'budget' });

  await pushCheckpoint(ref, [started, usage(2), usage(3), usage(5), ended]);
  expect(await admit(progress(ref, [], 5), 'b')).toMatchObject({ failure: { code: 'budget' } });
  expect([costs(), session.overspending()]).toEqual([[2, 3, 5], undefined]);
});

test("a panel's turns each count against the budget, and one that is admitted twice counts once", async () => {
  const { session, advance, admit, budget } = await (await coordinatorOfOneJob()).start();
  const ref = await advance();
  const turns = [1, 2, 3];
  for (const turn of [...turns, ...turns]) await admit(progress(ref), `${turn}`);
  const events = [...turns.map((turn) => ({ ...started, turn })), ...turns.map((turn) => ({ ...usage(2), turn }))];
  await session.receive(progress(ref, events));
  expect([budget.spent.costUsd, session.overspending()]).toMatchObject([6, { code: 'budget' }]);
});
