import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApplicationFailure,
  CancelledFailure,
  TerminatedFailure,
  WorkflowFailedError,
  type WorkflowHandle,
} from '@temporalio/client';
import { LemnosError, messageOf } from '../../../../base/errors.ts';
import { removeWorktree } from '../../../../repo/worktrees.ts';
import { Stopped } from '../../../../runs/stop.ts';
import { savedWork } from '../../../job/idle-job.ts';
import { worktreeOf } from '../../../repository.ts';
import type { JobContext, JobResult, JobSpec } from '../../executor.ts';
import type { Temporal } from '../connection.ts';
import { errorOf, rootCause } from '../failures.ts';
import { ABANDONED, type Ending, type JobRef } from '../protocol.ts';
import { refsOf } from '../remote.ts';
import type { lemnosJob } from '../workflows.ts';
import type { CoordinatorContext } from './context.ts';
import { JobSession } from './job-session.ts';

/** How long a stopped job waits for its worker's last checkpoint, and then for Temporal to end it outright. */
const STOP_MS = 15_000;
const TERMINATE_MS = 3000;

/** Sessions by the id of their job's run. A closed session stays in the map, so that late calls are refused at once. */
export type JobSessions = Map<string, JobSession>;

/** Runs one job on a worker. `answering` settles only if the coordinator can no longer answer workers. */
export async function runRemotely(
  coordinator: CoordinatorContext,
  sessions: JobSessions,
  spec: JobSpec,
  context: JobContext,
  answering: Promise<void>,
): Promise<JobResult> {
  const { repository, remote, name } = coordinator;
  const worktree = worktreeOf(repository, spec.branch);
  // Workers start from the branch, so it must hold what a person or an earlier job left in a worktree here.
  if (existsSync(worktree)) {
    await savedWork(repository, { branch: spec.branch, ticket_id: spec.ticket.id }, context.signal);
    await removeWorktree(repository.checkout, worktree);
  }
  const execute = () => executeOnce(coordinator, sessions, spec, context, answering);
  // The job's worker may have given up while there was no coordinator.
  const ending = await execute()
    .catch((error) => (isAbandoned(error) ? execute() : Promise.reject(error)))
    .catch((error) => Promise.reject(context.signal.reason ?? explain(error)));
  if ('failure' in ending) throw context.signal.reason ?? errorOf(ending.failure);

  // What cannot be deleted now is deleted when the fleet ends.
  await remote.clear(refsOf(name, context.journal.state.id), context.signal).catch(() => {});
  return ending.result;
}

async function executeOnce(
  coordinator: CoordinatorContext,
  sessions: JobSessions,
  spec: JobSpec,
  context: JobContext,
  answering: Promise<void>,
): Promise<Ending> {
  const { repository, temporal, name, queue } = coordinator;
  const { signal, journal } = context;
  const { heartbeatSeconds, waitMinutes } = repository.project.config.fleet.temporal;
  const job = journal.state.id;
  const jobRef: JobRef = { job, ticket: spec.ticket.id, coordinator: name, queue, heartbeatSeconds, waitMinutes };
  sessions.delete(job);
  const handle = await temporal.request(signal, (workflows) =>
    workflows.start<typeof lemnosJob>('lemnosJob', {
      workflowId: job,
      taskQueue: name,
      args: [jobRef],
      // This is how a restarted coordinator finds the job.
      workflowIdConflictPolicy: 'USE_EXISTING',
    }),
  );
  const session = new JobSession(coordinator, { jobRef, execution: handle.firstExecutionRunId, spec, context });
  sessions.set(job, session);

  const over = new AbortController();
  try {
    const result = temporal.request(over.signal, () => handle.result());
    await Promise.race([result, answering, forwardStop(temporal, handle, signal, over.signal)]);
  } finally {
    over.abort();
    await session.close();
  }
  signal.throwIfAborted();
  return session.ending();
}

/** Cancels the job when `stop` fires. Settles only if the job does not end by that. */
async function forwardStop({ request }: Temporal, handle: WorkflowHandle, stop: AbortSignal, over: AbortSignal) {
  if (!stop.aborted) await once(stop, 'abort', { signal: over });
  request(over, () => handle.cancel()).catch(() => {});
  await sleep(STOP_MS, undefined, { signal: over });
  await request(AbortSignal.timeout(TERMINATE_MS), () => handle.terminate('Its worker did not stop.'));
}

function isAbandoned(error: unknown): boolean {
  const cause = rootCause(error);
  return cause instanceof ApplicationFailure && cause.type === ABANDONED;
}

function explain(error: unknown): Error {
  const cause = rootCause(error);
  if (cause instanceof CancelledFailure || cause instanceof TerminatedFailure)
    return new Stopped('stopped', 'The job was ended in Temporal.');
  if (error instanceof WorkflowFailedError)
    return new LemnosError('no-worker-finished', `No worker could finish the job. The last: ${messageOf(cause)}`);
  if (error instanceof LemnosError) return error;
  // The ticket is not at fault, so it is not blocked.
  return new Stopped('temporal-failed', `Temporal failed: ${messageOf(cause)}. Check the server, then resume.`);
}
