import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter } from '@temporalio/client';
import { printStack } from '../../../../base/debug.ts';
import { LemnosError } from '../../../../base/errors.ts';
import { removeWorktree } from '../../../../repo/worktrees.ts';
import { savedWork } from '../../../job/idle-job.ts';
import { worktreeOf } from '../../../repository.ts';
import { resultOf } from '../../../transport/ending.ts';
import { refsOf } from '../../../transport/remote.ts';
import type { JobContext, JobResult, JobSpec } from '../../executor.ts';
import { explain } from '../failures.ts';
import { ABANDONED, hasType } from '../protocol.ts';
import { type Coordinator, heartbeatMs, runWorkflow, STOP_MS } from './assign.ts';
import { JobSession } from './job-session.ts';

/** How often the coordinator looks for a heartbeat, in the time between two. */
const LOOKS_PER_HEARTBEAT = 4;

/** Sessions by the id of their workflow. A closed session stays in the map, so that late calls are refused at once. */
export type JobSessions = Map<string, JobSession>;

/** The first release's workflows have the bare id of the job's run. */
export const workflowIdOf = (job: string) => `${job}-route`;

export async function runRemotely(
  coordinator: Coordinator,
  sessions: JobSessions,
  spec: JobSpec,
  context: JobContext,
): Promise<JobResult> {
  const { repository, remote, temporal, name, dispatch } = coordinator;
  const { id } = context.journal.state;
  const workflowId = workflowIdOf(id);
  const worktree = worktreeOf(repository, spec.branch);
  // Workers start from the branch, so it must hold what a person or an earlier job left in a worktree here.
  if (existsSync(worktree)) {
    await savedWork(repository, { branch: spec.branch, ticket_id: spec.ticket.id }, context.signal);
    await removeWorktree(repository.checkout, worktree);
  }
  const session = new JobSession(coordinator, spec, context);
  sessions.set(workflowId, session);
  const stop = new AbortController();
  const signal = AbortSignal.any([context.signal, stop.signal]);

  async function readHeartbeat() {
    await sleep(heartbeatMs(dispatch) / LOOKS_PER_HEARTBEAT, undefined, { signal });
    const { raw } = await temporal.request(signal, (workflows) => workflows.getHandle(workflowId).describe());
    const stage = raw.pendingActivities?.find(({ activityType }) => activityType?.name === 'stage');
    const [progress] = stage?.heartbeatDetails?.payloads ?? [];
    if (progress) await session.receive(defaultPayloadConverter.fromPayload(progress));
  }

  async function watchSpending() {
    while (!signal.aborted) {
      await readHeartbeat().catch(() => {});
      const overspending = session.overspending();
      if (overspending) stop.abort(overspending);
    }
  }

  const options = { workflowId, staticSummary: spec.ticket.id, args: [dispatch] };
  const execute = () => runWorkflow(coordinator, 'lemnosRoute', options, signal);
  try {
    void watchSpending();
    // A workflow gives up if its job was resumed late, and may be doing so just now.
    await execute().catch((error) => (hasType(error, ABANDONED) ? execute() : Promise.reject(error)));
  } catch (error) {
    throw signal.reason ?? explain(error);
  } finally {
    stop.abort();
    await session.close(AbortSignal.timeout(STOP_MS)).catch(printStack);
  }
  context.signal.throwIfAborted();
  const ending = (await session.latest())?.ending;
  if (!ending) throw new LemnosError('no-result', 'Temporal says that the job has ended, but no result has come.');
  const result = resultOf(ending);
  // What cannot be deleted now is deleted when the fleet ends.
  await remote.clear(refsOf(name, id), context.signal).catch(() => {});
  return result;
}
