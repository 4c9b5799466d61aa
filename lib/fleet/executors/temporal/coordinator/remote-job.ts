import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter, type WorkflowHandle } from '@temporalio/client';
import { printStack } from '../../../../base/debug.ts';
import { LemnosError } from '../../../../base/errors.ts';
import { removeWorktree } from '../../../../repo/worktrees.ts';
import { savedWork } from '../../../job/idle-job.ts';
import { worktreeOf } from '../../../repository.ts';
import type { JobContext, JobResult, JobSpec } from '../../executor.ts';
import { heartbeatMs } from '../connection.ts';
import { explain, hasType, resultOf } from '../failures.ts';
import { ABANDONED, type Progress } from '../protocol.ts';
import { refsOf } from '../remote.ts';
import type { lemnosRoute } from '../workflows.ts';
import type { CoordinatorContext } from './context.ts';
import { JobSession } from './job-session.ts';

/** How long a worker that has heard of a stop may take for its last checkpoint, and the coordinator to fetch that. */
const STOP_MS = 15_000;
const TERMINATE_MS = 3000;
/** How often the coordinator looks for a heartbeat, in the time between two. */
const LOOKS_PER_HEARTBEAT = 4;

/** Sessions by the id of their job's run. A closed session stays in the map, so that late calls are refused at once. */
export type JobSessions = Map<string, JobSession>;

/** The first release's workflows have the bare id of the job's run. */
export const workflowIdOf = (job: string) => `${job}-route`;

export async function runRemotely(
  coordinator: CoordinatorContext,
  sessions: JobSessions,
  spec: JobSpec,
  context: JobContext,
): Promise<JobResult> {
  const { repository, remote, name } = coordinator;
  const { id } = context.journal.state;
  const worktree = worktreeOf(repository, spec.branch);
  // Workers start from the branch, so it must hold what a person or an earlier job left in a worktree here.
  if (existsSync(worktree)) {
    await savedWork(repository, { branch: spec.branch, ticket_id: spec.ticket.id }, context.signal);
    await removeWorktree(repository.checkout, worktree);
  }
  const session = new JobSession(coordinator, spec, context);
  sessions.set(id, session);
  const execute = () => executeWorkflow(coordinator, session, spec, context);
  // A workflow gives up if its job was resumed late, and may be doing so just now.
  await execute()
    .catch((error) => (hasType(error, ABANDONED) ? execute() : Promise.reject(error)))
    .catch((error) => Promise.reject(context.signal.reason ?? explain(error)))
    .finally(() => session.close(AbortSignal.timeout(STOP_MS)).catch(printStack));
  context.signal.throwIfAborted();
  const ending = (await session.latest())?.ending;
  if (!ending) throw new LemnosError('no-result', 'Temporal says that the job has ended, but no result has come.');
  const result = resultOf(ending);
  // What cannot be deleted now is deleted when the fleet ends.
  await remote.clear(refsOf(name, id), context.signal).catch(() => {});
  return result;
}

async function executeWorkflow(
  { temporal, name, dispatch, serving }: CoordinatorContext,
  session: JobSession,
  { ticket }: JobSpec,
  { signal, journal }: JobContext,
): Promise<void> {
  const { request } = temporal;
  const interval = heartbeatMs(dispatch);
  const workflowId = workflowIdOf(journal.state.id);
  const handle = await request(signal, async (workflows) => {
    await workflows.start<typeof lemnosRoute>('lemnosRoute', {
      workflowId,
      staticSummary: ticket.id,
      taskQueue: name,
      args: [{ ...dispatch, job: journal.state.id, ticket: ticket.id }],
      // This is how a restarted coordinator finds the job.
      workflowIdConflictPolicy: 'USE_EXISTING',
    });
    // The handle that `start` returns could not cancel a workflow that had already continued as new.
    return workflows.getHandle(workflowId);
  });
  const over = new AbortController();
  let overspending: Error | undefined;

  /** Follows the heartbeats until the job must stop, and then stops it. */
  async function supervise() {
    const until = AbortSignal.any([signal, over.signal]);
    while (!until.aborted && !overspending) {
      await sleep(interval / LOOKS_PER_HEARTBEAT, undefined, { signal: until })
        .then(() => request(until, () => latestProgress(handle)))
        .then((progress) => progress && session.receive(progress))
        .catch(() => {});
      overspending = session.overspending();
    }
    request(over.signal, () => handle.cancel()).catch(() => {});
    await sleep(interval + STOP_MS, undefined, { signal: over.signal });
    await request(AbortSignal.timeout(TERMINATE_MS), () => handle.terminate('Its worker did not stop.'));
    throw signal.reason;
  }

  await Promise.race([request(over.signal, () => handle.result()), serving, supervise()])
    .catch((error) => Promise.reject(overspending ?? error))
    .finally(() => over.abort());
}

async function latestProgress(handle: WorkflowHandle): Promise<Progress | undefined> {
  const { pendingActivities } = (await handle.describe()).raw;
  const stage = pendingActivities?.find(({ activityType }) => activityType?.name === 'stage');
  const [details] = stage?.heartbeatDetails?.payloads ?? [];
  return details && defaultPayloadConverter.fromPayload(details);
}
