// Runs in Temporal's sandbox, inside the coordinator.
import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  defineSignal,
  defineUpdate,
  isCancellation,
  proxyActivities,
  setHandler,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { PermissionRequest } from '../../../engines/engine.ts';
import {
  type Assignment,
  type CoordinatorActivities,
  checksQueue,
  type Dispatch,
  type JobRef,
  OTHER_VERSION,
  type Progress,
  type Updates,
  type WorkerActivities,
} from './protocol.ts';

const MAX_ATTEMPTS = 8;
const RETRY = { maximumAttempts: MAX_ATTEMPTS, maximumInterval: 30_000, nonRetryableErrorTypes: [...OTHER_VERSION] };

/** Turns, checks and waits for a person have limits of their own, so only silence ends an activity. */
const limits = (heartbeatSeconds: number) => ({
  startToCloseTimeout: '7 days' as const,
  heartbeatTimeout: heartbeatSeconds * 1000,
});

/** Takes a job through its route. Each stage is an activity, which any worker may take. */
export async function lemnosRoute(jobRef: JobRef, previous?: string): Promise<void> {
  const coordinator = proxyActivities<CoordinatorActivities>({ ...limits(jobRef.heartbeatSeconds), retry: RETRY });
  answerWorkers(jobRef, coordinator);
  for (let failures = 0; ; ) {
    const next = await coordinator.advance(jobRef, previous);
    if (!next) return;
    previous = next.attempt.ref;
    const { stage } = proxyActivities<WorkerActivities>({
      ...limits(jobRef.heartbeatSeconds),
      taskQueue: jobRef.queue,
      summary: next.stage,
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      // Another try must start from the latest checkpoint, so it goes round this loop.
      retry: { maximumAttempts: 1 },
    });
    try {
      await stage(next.attempt);
      failures = 0;
    } catch (error) {
      if (isCancellation(error) || isOtherVersion(error) || ++failures === MAX_ATTEMPTS) throw error;
      await sleep(Math.min(500 * 2 ** failures, RETRY.maximumInterval));
    }
    if (failures === 0 && workflowInfo().continueAsNewSuggested) await continueAsNew(jobRef, previous);
  }
}

/** Has a worker run the checks for the merge queue. */
export function lemnosCheck({ queue, heartbeatSeconds }: Dispatch, assignment: Assignment): Promise<string> {
  const options = { ...limits(heartbeatSeconds), taskQueue: checksQueue(queue), retry: RETRY };
  return proxyActivities<WorkerActivities>(options).check(assignment);
}

/** A worker of the first release calls its coordinator in this way. Null tells it to leave its job. */
export async function lemnosCall(): Promise<null> {
  return null;
}

function answerWorkers(jobRef: JobRef, coordinator: CoordinatorActivities): void {
  // The coordinator refuses whatever an attempt still waits for when it ends.
  const options = { unfinishedPolicy: 'ABANDON' } as const;
  const asking = new Map<string, CancellationScope>();
  const admit: Updates['admit'] = (progress, turn) => coordinator.admit(jobRef, progress, turn);
  const ask = (progress: Progress, request: PermissionRequest) => {
    const scope = new CancellationScope();
    asking.set(request.id, scope);
    return scope.run(() => coordinator.ask(jobRef, progress, request)).finally(() => asking.delete(request.id));
  };
  setHandler(defineUpdate<unknown, Parameters<typeof admit>>('admit'), admit, options);
  setHandler(defineUpdate<unknown, Parameters<typeof ask>>('ask'), ask, options);
  setHandler(defineSignal<[string]>('withdraw'), (id) => asking.get(id)?.cancel());
}

function isOtherVersion(error: unknown): boolean {
  const cause = error instanceof ActivityFailure && error.cause;
  return cause instanceof ApplicationFailure && OTHER_VERSION.some((type) => type === cause.type);
}
