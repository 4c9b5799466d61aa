import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { WorkflowHandle } from '@temporalio/client';
import type { Progress, Updates } from '../protocol.ts';
import type { Mask } from '../secrets.ts';
import type { WorkerContext } from './context.ts';

const QUERY_MS = 30_000;

export type WorkflowLink = ReturnType<typeof linkToWorkflow>;

/** Reaches the workflow of the current activity. An Update waits for a coordinator that is being restarted. */
export function linkToWorkflow({ temporal, repository }: WorkerContext, progress: () => Progress, mask: Mask) {
  const { workflowId = '', runId } = Context.current().info.workflowExecution ?? {};
  const send = <Result>(signal: AbortSignal, call: (handle: WorkflowHandle) => Promise<Result>) =>
    temporal.request(signal, (workflows) => call(workflows.getHandle(workflowId, runId)));

  /** Rejects once the coordinator is found to be gone. Only it can answer a query, since it runs the workflow. */
  async function whileAnswering(signal: AbortSignal): Promise<never> {
    for (;;) {
      await sleep(repository.project.config.fleet.temporal.waitMinutes * 60_000, undefined, { signal });
      await send(AbortSignal.timeout(QUERY_MS), (handle) => handle.query('__stack_trace')).catch(() => {
        throw new Error('The coordinator did not answer within fleet.temporal.waitMinutes.');
      });
    }
  }

  return {
    update<Name extends keyof Updates>(name: Name, argument: Parameters<Updates[Name]>[1], signal: AbortSignal) {
      const over = new AbortController();
      const until = AbortSignal.any([signal, over.signal]);
      const answer = send(until, (handle) => handle.executeUpdate(name, { args: [progress(), mask(argument)] }));
      return Promise.race([answer, whileAnswering(until)]).finally(() => over.abort()) as ReturnType<Updates[Name]>;
    },
    withdraw(permissionId: string): void {
      send(AbortSignal.timeout(QUERY_MS), (handle) => handle.signal('withdraw', permissionId)).catch(() => {});
    },
  };
}
