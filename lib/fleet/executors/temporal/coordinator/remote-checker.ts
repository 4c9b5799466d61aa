import { randomUUID } from 'node:crypto';
import { TimeoutFailure } from '@temporalio/client';
import { UsageError } from '../../../../base/errors.ts';
import type { Checker, CheckRequest } from '../../../merge-queue/checker.ts';
import { type Ending, resultOf } from '../../../transport/ending.ts';
import { type CheckPayload, sendWork } from '../../../transport/payloads.ts';
import { refsOf } from '../../../transport/remote.ts';
import { explain } from '../failures.ts';
import { rootCause } from '../protocol.ts';
import { type Coordinator, runWorkflow } from './assign.ts';

/** Runs the merge queue's checks on the workers. */
export function remoteChecker(coordinator: Coordinator, caller: string): Checker {
  const { repository, remote, name, dispatch } = coordinator;

  async function onWorker<Result>(commit: string, request: CheckRequest | undefined, signal: AbortSignal) {
    const workflowId = `${caller}-check-${randomUUID()}`;
    const ref = refsOf(name) + workflowId;
    const content: CheckPayload = { caller, commit, request };
    const payload = await sendWork(coordinator, ref, { content, commits: [commit] }, { ...repository.project, signal });
    // The limit ends the workflow of a command that was killed, which nobody will run again.
    const options = { workflowId, workflowExecutionTimeout: '7 days' as const };
    const args = [dispatch, { ref, payload, label: `merge ${commit.slice(0, 7)}` }];
    const answer = await runWorkflow<string>(coordinator, 'lemnosCheck', { ...options, args }, signal).catch((error) =>
      Promise.reject(signal.reason ?? noWorker(rootCause(error)) ?? explain(error)),
    );
    await remote.fetch(ref, signal);
    return resultOf(await remote.read<Ending<Result>>(answer));
  }

  function noWorker(cause: unknown): UsageError | undefined {
    if (!(cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START')) return undefined;
    return new UsageError(
      'no-worker',
      `No worker on the queue "${dispatch.queue}" took the checks within ${dispatch.waitSeconds} seconds. Start one with \`lemnos worker\`, or give --temporal off to run them here.`,
    );
  }

  return { tryOn: (commit, signal) => onWorker(commit, undefined, signal), check: onWorker, close: async () => {} };
}
