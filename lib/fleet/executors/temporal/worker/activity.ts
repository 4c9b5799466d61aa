// What a worker does around each of its activities, be it a stage or a check.
import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/client';
import { printStack } from '../../../../base/debug.ts';
import { LemnosError, messageOf } from '../../../../base/errors.ts';
import { withStopSignal } from '../../../../base/stop-scope.ts';
import type { Engine } from '../../../../engines/engine.ts';
import { type CheckLimit, withCheckLimit } from '../../../../evidence/check-limit.ts';
import { Stopped } from '../../../../runs/stop.ts';
import type { Repository } from '../../../repository.ts';
import { fetchWork } from '../../../transport/payloads.ts';
import type { Remote } from '../../../transport/remote.ts';
import { findSecrets, masking } from '../../../transport/secrets.ts';
import { type Temporal, withHeartbeat } from '../connection.ts';
import { type Assignment, type Progress, rootCause } from '../protocol.ts';

/** What the activities of one worker share. */
export interface WorkerContext {
  name: string;
  repository: Repository;
  remote: Remote;
  temporal: Temporal;
  engine: Engine;
  checkLimit: CheckLimit;
  /** Holds the copies of the jobs' journals. */
  scratch: string;
  log(text: string): void;
}

/** An assignment that has been fetched. Its `repository` is the worker's, under the coordinator's settings. */
export interface Task<Content> extends WorkerContext, Assignment {
  content: Content;
  secrets: string[];
  signal: AbortSignal;
  /** Fires `signal`, because of something that is no fault of the step under way. */
  giveUp(error: unknown): void;
  /** Gives the details of each heartbeat, once the work has set it. */
  progress?(): Progress;
}

export function activity<Content, Result>(worker: WorkerContext, work: (task: Task<Content>) => Promise<Result>) {
  return (assignment: Assignment): Promise<Result> => {
    const context = Context.current();
    const log = (text: string) => worker.log(`${assignment.label} ${text}`);
    const stop = new AbortController();
    const { signal } = stop;
    const giveUp = (cause: unknown) => stop.abort(new Stopped('stopped', messageOf(cause), { cause }));
    context.cancelled.catch(() => giveUp(new Error('The worker was told to stop.')));
    let task: Task<Content> | undefined;

    async function run(): Promise<Result> {
      try {
        log('taken');
        const fetched = await fetchWork<Content>(worker, assignment, signal);
        task = { ...worker, ...assignment, ...fetched, signal, giveUp, log };
        return await work(task);
      } catch (error) {
        printStack(error);
        const cause = rootCause(signal.reason ?? error);
        log(context.cancellationSignal.aborted ? 'stopped' : `given up: ${messageOf(cause)}`);
        if (context.cancellationDetails?.cancelRequested) throw context.cancellationSignal.reason;
        // The error is made anew, so that no more than this text reaches Temporal's history.
        const mask = masking(task?.secrets ?? findSecrets(worker.repository.project));
        const type = cause instanceof LemnosError ? cause.code : undefined;
        throw ApplicationFailure.retryable(mask(`${worker.name}: ${messageOf(cause)}`), type);
      } finally {
        await worker.remote.forget(assignment.ref).catch(printStack);
      }
    }
    const limited = () => withCheckLimit(worker.checkLimit, () => withStopSignal(signal, run));
    const noProgress: Progress = { ref: assignment.ref, worker: worker.name, pushed: 0, events: [] };
    return withHeartbeat(limited, () => task?.progress?.() ?? noProgress);
  };
}
