import { ActivityFailure, CancelledFailure, TerminatedFailure, WorkflowFailedError } from '@temporalio/client';
import { LemnosError, messageOf } from '../../../base/errors.ts';
import { packageVersion } from '../../../base/package.ts';
import { Stopped } from '../../../runs/stop.ts';
import { hasType, OTHER_VERSION, rootCause } from './protocol.ts';

export function otherVersion(worker: string): string {
  return `The worker ${worker} runs another version of Lemnos. Install ${packageVersion()} there, from the same package as here.`;
}

/** Says why a workflow gave no result. Only a `Stopped` leaves the ticket unblocked. */
export function explain(error: unknown): Error {
  const cause = rootCause(error);
  if (cause instanceof CancelledFailure || cause instanceof TerminatedFailure)
    return new Stopped('stopped', 'The job was ended in Temporal.');
  if (error instanceof WorkflowFailedError) {
    if (error.cause instanceof ActivityFailure && hasType(error, ...OTHER_VERSION))
      return new Stopped('other-version', otherVersion(error.cause.identity ?? ''));
    return new LemnosError('no-worker-finished', `No worker could finish the job. The last: ${messageOf(cause)}`);
  }
  if (error instanceof LemnosError) return error;
  return new Stopped('temporal-failed', `Temporal failed: ${messageOf(cause)}. Check the server, then resume.`);
}
