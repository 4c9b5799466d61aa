import { randomUUID } from 'node:crypto';
import { ApplicationFailure, TimeoutFailure, type WorkflowClient, WorkflowFailedError } from '@temporalio/client';
import type { Temporal } from '../connection.ts';
import { ABANDONED, type Call, type Calls, type JobRef, type Lease } from '../protocol.ts';
import type { Mask } from '../secrets.ts';
import type { lemnosCall } from '../workflows.ts';

/** Calls the coordinator from a worker. A call outlasts a restart of the coordinator. */
export type CoordinatorClient = <Method extends keyof Calls>(
  method: Method,
  argument: Call<Method>['argument'],
  signal: AbortSignal,
) => Promise<Awaited<ReturnType<Calls[Method]>>>;

export function coordinatorClient({ request }: Temporal, jobRef: JobRef, lease: Lease, mask: Mask): CoordinatorClient {
  const abandon = (cause: string) => ApplicationFailure.nonRetryable(cause, ABANDONED);
  return async (method, argument, signal) => {
    const call = (workflows: WorkflowClient) =>
      workflows.execute<typeof lemnosCall>('lemnosCall', {
        workflowId: `${jobRef.job}-${method}-${randomUUID()}`,
        taskQueue: jobRef.coordinator,
        workflowExecutionTimeout: jobRef.waitMinutes * 60_000,
        args: [{ jobRef, lease, method, argument: mask(argument) }],
      });
    const answer = await request(signal, call).catch((error) => {
      if (error instanceof WorkflowFailedError && error.cause instanceof TimeoutFailure)
        throw abandon('The coordinator did not answer within fleet.temporal.waitMinutes.');
      throw error;
    });
    if (!answer) throw abandon('The coordinator no longer wants this job of this worker.');
    return answer as never;
  };
}
