import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { WorkflowHandle } from '@temporalio/client';
import type { Activity, AskPermission, Engine } from '../../../../engines/engine.ts';
import type { Reservation } from '../../../../runs/budget.ts';
import type { Journal } from '../../../../runs/journal.ts';
import { Stopped } from '../../../../runs/stop.ts';
import { MOVE } from '../../../job/keys.ts';
import { resultOf } from '../../../transport/ending.ts';
import type { JobPayload } from '../../../transport/payloads.ts';
import { masking } from '../../../transport/secrets.ts';
import type { CoordinatorActivities as Answers } from '../protocol.ts';
import type { Task } from './activity.ts';
import type { Checkpoints } from './checkpoints.ts';

/** The code of the stop with which an attempt ends when its stage is over. */
export const STAGE_OVER = 'stage-over';

/** A longer permission request is rejected, not cut: nobody may approve what they cannot see. */
const MAX_REQUEST_CHARS = 64_000;
const QUERY_MS = 30_000;

/** The coordinator keeps the real reservation, and stops the job when the budget is used up. */
const RESERVATION: Reservation = { update: () => undefined, close() {} };

/** Gives a job on a worker stand-ins for the fleet's budget and permission queue. */
export function remoteContext(task: Task<JobPayload>, journal: Journal, checkpoints: Checkpoints) {
  const { temporal, engine, giveUp } = task;
  const context = Context.current();
  const { workflowId = '', runId } = context.info.workflowExecution ?? {};
  let isStageOver = false;
  task.progress = () => checkpoints.progress();
  journal.onEvent((event) => {
    isStageOver ||= MOVE.of(event) !== undefined;
    checkpoints.add(event);
    if (event.type === 'turn-started') context.heartbeat(checkpoints.progress());
  });

  const send = <Result>(signal: AbortSignal, call: (handle: WorkflowHandle) => Promise<Result>) =>
    temporal.request(signal, (workflows) => call(workflows.getHandle(workflowId, runId)));

  /** Rejects once the coordinator is found to be gone. Only it can answer a query, since it runs the workflow. */
  async function whileAnswering(signal: AbortSignal): Promise<never> {
    for (;;) {
      await sleep(task.repository.project.config.fleet.temporal.waitMinutes * 60_000, undefined, { signal });
      await send(AbortSignal.timeout(QUERY_MS), (handle) => handle.query('__stack_trace')).catch(() => {
        throw new Error('The coordinator did not answer within fleet.temporal.waitMinutes.');
      });
    }
  }

  /** An Update waits for a coordinator that is being restarted. */
  function update<Name extends 'admit' | 'ask'>(name: Name, input: Parameters<Answers[Name]>[1], signal: AbortSignal) {
    const over = new AbortController();
    const until = AbortSignal.any([signal, over.signal]);
    const args: [unknown, unknown] = [checkpoints.progress(), masking(task.secrets)(input)];
    const answer = send(until, (handle) => handle.executeUpdate(name, { args }));
    return Promise.race([answer, whileAnswering(until)]).finally(() => over.abort()) as ReturnType<Answers[Name]>;
  }

  async function admit(signal: AbortSignal, step?: string): Promise<Reservation> {
    const orStop = (error: unknown) => {
      if (!signal.aborted) giveUp(error);
      throw signal.reason;
    };
    await checkpoints.commitWork().catch(orStop);
    if (isStageOver) throw new Stopped(STAGE_OVER, 'The next stage is for any worker to take.');
    // No turn is paid for until the steps before it are safe.
    await checkpoints.flush().catch(orStop);
    return { ...RESERVATION, ...resultOf(await update('admit', { step }, signal).catch(orStop)) };
  }

  const askPermission: AskPermission = async (request, settled) => {
    if (JSON.stringify(request).length > MAX_REQUEST_CHARS) return 'reject';
    return update('ask', request, settled).catch((error) => {
      if (!settled.aborted) giveUp(error);
      else send(AbortSignal.timeout(QUERY_MS), (handle) => handle.signal('withdraw', request.id)).catch(() => {});
      return 'reject';
    });
  };

  const run: Engine['run'] = (turn) =>
    engine.run(turn).finally(() => turn.access === 'write' && checkpoints.commitWork().catch(giveUp));

  return {
    journal,
    signal: task.signal,
    worker: task.name,
    ticket: task.content.spec.ticket.id,
    engine: { ...engine, run },
    budget: { admit, open: () => RESERVATION, exhausted: () => undefined },
    askPermission,
    onActivity(activity: Activity) {
      checkpoints.activity = activity;
    },
  };
}
