import { randomUUID } from 'node:crypto';
import type { AskPermission, Engine } from '../../../../engines/engine.ts';
import type { Reservation } from '../../../../runs/budget.ts';
import { Stopped } from '../../../../runs/stop.ts';
import type { RunContext } from '../../../../runs/turn.ts';
import { MOVE } from '../../../job/keys.ts';
import { resultOf } from '../failures.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { Reporter } from './reporter.ts';
import type { WorkflowLink } from './workflow-link.ts';

/** The code of the stop with which an attempt ends when its stage is over. */
export const STAGE_OVER = 'stage-over';

/**
 * The size limit of a permission request. A longer one is rejected, not cut: nobody may approve what they cannot see.
 */
const MAX_REQUEST_CHARS = 64_000;

/** The coordinator keeps the real reservation, and stops the job when the budget is used up. */
const RESERVATION: Reservation = { update: () => undefined, close() {} };

interface Parts {
  workflow: WorkflowLink;
  checkpoints: Checkpoints;
  reporter: Reporter;
  /** Ends the attempt, because of something that is no fault of the step under way. */
  giveUp(error: unknown): void;
}

/** Gives a job on a worker stand-ins for the fleet's budget and permission queue. */
export function remoteContext(
  { workflow, checkpoints, reporter, giveUp }: Parts,
  context: Omit<RunContext, 'budget'>,
): RunContext {
  const { journal, engine } = context;
  let isStageOver = false;
  journal.onEvent((event) => {
    isStageOver ||= MOVE.of(event) !== undefined;
    reporter.add(event);
  });

  async function admit(signal: AbortSignal, step?: string): Promise<Reservation> {
    const ask = async () => {
      await checkpoints.commitWork();
      if (isStageOver) return undefined;
      // No turn is paid for until the steps before it are safe.
      await reporter.flush();
      return workflow.update('admit', { id: randomUUID(), step }, signal);
    };
    const admission = await ask().catch((error) => {
      if (!signal.aborted) giveUp(error);
      throw signal.reason;
    });
    if (!admission) throw new Stopped(STAGE_OVER, 'The next stage is for any worker to take.');
    return { ...RESERVATION, ...resultOf(admission) };
  }

  const askPermission: AskPermission = async (request, settled) => {
    if (JSON.stringify(request).length > MAX_REQUEST_CHARS) return 'reject';
    return workflow.update('ask', request, settled).catch((error) => {
      if (settled.aborted) workflow.withdraw(request.id);
      else giveUp(error);
      return 'reject';
    });
  };

  const run: Engine['run'] = (turn) =>
    engine.run(turn).finally(() => turn.access === 'write' && checkpoints.commitWork().catch(giveUp));

  return {
    ...context,
    engine: { ...engine, run },
    budget: { admit, open: () => RESERVATION, exhausted: () => undefined },
    askPermission,
    onActivity: (activity) => reporter.show(activity),
  };
}
