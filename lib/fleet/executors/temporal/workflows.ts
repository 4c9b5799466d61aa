// Runs in Temporal's sandbox, inside the coordinator, and so imports nothing of Lemnos but types.
import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow';
import type { Call, CoordinatorActivities, JobRef, WorkerActivities } from './protocol.ts';

/** The workflow of one job, which Temporal gives to a worker, and to another when that one fails or falls silent. */
export function lemnosJob(jobRef: JobRef): Promise<void> {
  return proxyActivities<WorkerActivities>({
    taskQueue: jobRef.queue,
    // Turns and checks have limits of their own.
    startToCloseTimeout: '7 days',
    heartbeatTimeout: jobRef.heartbeatSeconds * 1000,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: { maximumAttempts: 8, maximumInterval: '30 seconds' },
  }).work(jobRef);
}

/** The workflow of one call from a worker. Each call has its own, so that no history grows with the length of a job. */
export function lemnosCall(call: Call): Promise<object | null> {
  const { heartbeatSeconds, waitMinutes } = call.jobRef;
  return proxyActivities<CoordinatorActivities>({
    startToCloseTimeout: waitMinutes * 60_000,
    heartbeatTimeout: heartbeatSeconds * 1000,
    retry: { maximumAttempts: 8, maximumInterval: '10 seconds' },
  }).answer(call);
}
