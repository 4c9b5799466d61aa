// How a coordinator gives work away, be it a stage or a check.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowStartOptions } from '@temporalio/client';
import type { FleetRepository } from '../../../repository.ts';
import type { Remote } from '../../../transport/remote.ts';
import { HEARTBEAT_SHARE, type Temporal } from '../connection.ts';
import type { Dispatch } from '../protocol.ts';

/** How long a worker that has heard of a stop may take for its last checkpoint, and the coordinator to fetch that. */
export const STOP_MS = 15_000;
const TERMINATE_MS = 3000;

/** What the jobs and the checks of one coordinator share. */
export interface Coordinator {
  repository: FleetRepository;
  remote: Remote;
  temporal: Temporal;
  /** The coordinator's name, which is also that of its task queue and the prefix of its refs. */
  name: string;
  dispatch: Dispatch;
}

/** A cancellation arrives with the answer to a heartbeat, so this is also how soon a stop is noticed. */
export const heartbeatMs = ({ heartbeatSeconds }: Dispatch) => heartbeatSeconds * 1000 * HEARTBEAT_SHARE;

/** Runs a workflow, or joins it after a restart. `signal` cancels it, and terminates it if its worker does not stop. */
export async function runWorkflow<Result>(
  { temporal: { request, failed }, name, dispatch }: Coordinator,
  type: 'lemnosRoute' | 'lemnosCheck',
  options: Omit<WorkflowStartOptions, 'taskQueue'>,
  signal: AbortSignal,
): Promise<Result> {
  const handle = await request(signal, async (workflows) => {
    await workflows.start(type, { ...options, taskQueue: name, workflowIdConflictPolicy: 'USE_EXISTING' });
    // The handle that `start` returns could not cancel a workflow that had already continued as new.
    return workflows.getHandle(options.workflowId);
  });
  const over = new AbortController();
  async function stopWhenAsked(): Promise<never> {
    if (!signal.aborted) await once(signal, 'abort', { signal: over.signal });
    request(over.signal, () => handle.cancel()).catch(() => {});
    await sleep(heartbeatMs(dispatch) + STOP_MS, undefined, { signal: over.signal });
    await request(AbortSignal.timeout(TERMINATE_MS), () => handle.terminate('Its worker did not stop.'));
    throw signal.reason;
  }
  const result = request(AbortSignal.any([over.signal, failed]), () => handle.result());
  return Promise.race([result, stopWhenAsked()]).finally(() => over.abort());
}
