import { randomUUID } from 'node:crypto';
import type { Checker, CheckRequest } from '../../../merge-queue/checker.ts';
import { explain, resultOf } from '../failures.ts';
import { commitPayload, contentOf } from '../payload.ts';
import type { CheckPayload, Ending } from '../protocol.ts';
import { refsOf } from '../remote.ts';
import { findSecrets, masking } from '../secrets.ts';
import { payloadFor } from '../shared-settings.ts';
import type { lemnosCheck } from '../workflows.ts';
import type { CoordinatorContext } from './context.ts';

const TERMINATE_MS = 3000;

/** Runs the merge queue's checks on the workers. `fleet` is the id of the fleet's run. */
export function remoteChecker(coordinator: CoordinatorContext, fleet: string): Checker {
  const { repository, remote, temporal, name, dispatch, serving } = coordinator;

  async function onWorker<Result>(commit: string, run: CheckRequest | undefined, signal: AbortSignal) {
    const workflowId = `${fleet}-check-${randomUUID()}`;
    const ref = refsOf(name) + workflowId;
    const content: CheckPayload = { ...payloadFor(repository, repository.project.config), fleet, commit, run };
    const masked = masking(findSecrets(repository.project))(content);
    const payload = await commitPayload(repository, { content: masked, commits: [commit] });
    await remote.push(payload, ref, signal);
    const executed = temporal.request(signal, (workflows) =>
      workflows.execute<typeof lemnosCheck>('lemnosCheck', {
        workflowId,
        taskQueue: name,
        args: [dispatch, { ref, payload, heartbeatSeconds: dispatch.heartbeatSeconds }],
      }),
    );
    const answer = await Promise.race([executed, serving]).catch(async (error) => {
      const soon = AbortSignal.timeout(TERMINATE_MS);
      await temporal.request(soon, (workflows) => workflows.getHandle(workflowId).terminate()).catch(() => {});
      throw signal.reason ?? explain(error);
    });
    await remote.fetch(ref, signal);
    return resultOf(await contentOf<Ending<Result>>(repository, `${answer}`));
  }

  return {
    tryOn: (commit, signal) => onWorker(commit, undefined, signal),
    check: onWorker,
    close: async () => {},
  };
}
