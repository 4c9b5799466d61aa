// Runs in Temporal's sandbox, inside the coordinator.
import {
  ActivityCancellationType,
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
import {
  type Assignment,
  type CoordinatorActivities,
  checksQueue,
  type Dispatch,
  hasType,
  OTHER_VERSION,
  type WorkerActivities,
} from './protocol.ts';

const RETRY = { maximumAttempts: 8, maximumInterval: 30_000, nonRetryableErrorTypes: [...OTHER_VERSION] };

/** Turns, checks and waits for a person have limits of their own, so only silence ends an activity. */
const limits = ({ heartbeatSeconds }: Dispatch) => ({
  startToCloseTimeout: '7 days' as const,
  heartbeatTimeout: heartbeatSeconds * 1000,
  retry: RETRY,
});

/** Takes a job through its route. Each stage is an activity, which any worker may take. */
export async function lemnosRoute(dispatch: Dispatch, previous?: string): Promise<void> {
  const coordinator = proxyActivities<CoordinatorActivities>(limits(dispatch));
  answerWorkers(coordinator);
  for (let failures = 0; ; ) {
    const next = await coordinator.advance(previous);
    if (!next) return;
    previous = next.assignment.ref;
    const { stage } = proxyActivities<WorkerActivities>({
      ...limits(dispatch),
      taskQueue: dispatch.queue,
      summary: next.stage,
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      // Another try must start from the latest checkpoint, so it goes round this loop.
      retry: { maximumAttempts: 1 },
    });
    try {
      await stage(next.assignment);
      failures = 0;
    } catch (error) {
      if (isCancellation(error) || hasType(error, ...OTHER_VERSION) || ++failures === RETRY.maximumAttempts)
        throw error;
      await sleep(Math.min(500 * 2 ** failures, RETRY.maximumInterval));
    }
    if (failures === 0 && workflowInfo().continueAsNewSuggested) await continueAsNew(dispatch, previous);
  }
}

/** Has a worker run the checks for the merge queue. */
export function lemnosCheck(dispatch: Dispatch, assignment: Assignment): Promise<string> {
  return proxyActivities<WorkerActivities>({
    ...limits(dispatch),
    taskQueue: checksQueue(dispatch.queue),
    scheduleToStartTimeout: dispatch.waitSeconds && dispatch.waitSeconds * 1000,
    cancellationType: ActivityCancellationType.TRY_CANCEL,
  }).check(assignment);
}

/** A worker of the first release calls its coordinator in this way. Null tells it to leave its job. */
export async function lemnosCall(): Promise<null> {
  return null;
}

function answerWorkers(coordinator: CoordinatorActivities): void {
  // The coordinator refuses whatever an attempt still waits for when it ends.
  const options = { unfinishedPolicy: 'ABANDON' } as const;
  const asking = new Map<string, CancellationScope>();
  const ask: CoordinatorActivities['ask'] = (progress, request) => {
    const scope = new CancellationScope();
    asking.set(request.id, scope);
    return scope.run(() => coordinator.ask(progress, request)).finally(() => asking.delete(request.id));
  };
  setHandler(defineUpdate<unknown, Parameters<typeof coordinator.admit>>('admit'), coordinator.admit, options);
  setHandler(defineUpdate<unknown, Parameters<typeof ask>>('ask'), ask, options);
  setHandler(defineSignal<[string]>('withdraw'), (id) => asking.get(id)?.cancel());
}
