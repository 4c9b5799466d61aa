import { randomUUID } from 'node:crypto';
import { ApplicationFailure, type Client, TimeoutFailure, WorkflowFailedError } from '@temporalio/client';
import { ABANDONED, type Call, type Calls, type Lease, type Posting } from './protocol.ts';
import type { Mask } from './secrets.ts';
import type { lemnosCall } from './workflows.ts';

/** A worker's way to the coordinator. A call outlasts a restart at the other end. */
export type Line = <Method extends keyof Calls>(
  method: Method,
  argument: Call<Method>['argument'],
  signal: AbortSignal,
) => Promise<Awaited<ReturnType<Calls[Method]>>>;

export function openLine(client: Client, posting: Posting, lease: Lease, mask: Mask): Line {
  const abandon = (cause: string) => ApplicationFailure.nonRetryable(cause, ABANDONED);
  return async (method, argument, signal) => {
    signal.throwIfAborted();
    const call = () =>
      client.workflow.execute<typeof lemnosCall>('lemnosCall', {
        workflowId: `${posting.job}-${method}-${randomUUID()}`,
        taskQueue: posting.coordinator,
        workflowExecutionTimeout: posting.waitMinutes * 60_000,
        args: [{ posting, lease, method, argument: mask(argument) }],
      });
    const answer = await client.withAbortSignal(signal, call).catch((error) => {
      signal.throwIfAborted();
      if (error instanceof WorkflowFailedError && error.cause instanceof TimeoutFailure)
        throw abandon('The coordinator did not answer within fleet.temporal.waitMinutes.');
      throw error;
    });
    if (!answer) throw abandon('The coordinator no longer wants this job of this worker.');
    return answer as never;
  };
}
