import { LemnosError } from '../../base/errors.ts';
import { releaseTrees } from '../../repo/held-trees.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import type { Run } from '../../runs/run.ts';
import type { JobResult, JobSpec } from '../executors/executor.ts';
import type { MergeQueue } from '../merge-queue/merge-queue.ts';
import { causeOf, Rejected, type Rejection } from '../merge-queue/rejection.ts';
import { type FleetRepository, worktreeOf } from '../repository.ts';
import { LANDED, REJECTION, RESULT } from './keys.ts';
import { RESOLVE_STEP } from './repair-merge.ts';

/** How often one job repairs a red merge, and how often a conflict, which other tickets cause by merely landing. */
const MAX_REPAIRS = { red: 2, conflict: 4 };

export interface Landing {
  repository: FleetRepository;
  queue: MergeQueue;
  spec: JobSpec;
  /** Has the executor go on from the job's journal: with its route, or with the repair of its latest rejection. */
  execute(): Promise<JobResult>;
  /** Gives up the job's slot. */
  enterQueue(): Promise<unknown>;
  /** Waits for a slot again. */
  leaveQueue(cause: string): Promise<void>;
}

/** Does the work and lands it, with a repair each time that it comes back. Work that passed has landed as `LANDED`. */
export async function workAndLand(run: Run, landing: Landing): Promise<JobResult> {
  const { repository, queue } = landing;
  const { id } = run.state;
  try {
    for (;;) {
      let result = await run.once(RESULT, landing.execute);
      const rejection = REJECTION.at((result.repairs ?? 0) + 1).in(run.state);
      if (rejection) {
        queue.holdBack(id, rejection.conflicts);
        result = await landing.execute();
        run.record(RESULT, result);
      }
      await releaseTrees(repository.checkout, id);
      const { outcome, commit } = result;
      if (outcome !== 'passed' || !commit || (await offer(run, landing, { ...result, commit }))) return result;
    }
  } finally {
    queue.release(id);
  }
}

/** Says whether the work has landed. Otherwise its rejection is in the journal. */
async function offer(run: Run, landing: Landing, result: JobResult & { commit: string }): Promise<boolean> {
  const { repository, queue, spec } = landing;
  const { state, signal } = run;
  // The work is on its branch, and a waiting job needs no files. In a journal of the first release, a conflict may
  // have been resolved in them already.
  if (result.repairs || run.turnsOf({ step: RESOLVE_STEP }).length === 0)
    await removeWorktree(repository.checkout, worktreeOf(repository, spec.branch));
  await landing.enterQueue();
  try {
    const candidate = { runId: state.id, project: repository.store.name, spec, result, signal };
    await run.once(LANDED, () => queue.land(candidate), 'merge queue');
    return true;
  } catch (error) {
    if (!(error instanceof Rejected)) throw error;
    const earlier = REJECTION.all(state);
    const kind = kindOf(error.rejection);
    if (earlier.filter((each) => kindOf(each) === kind).length >= MAX_REPAIRS[kind])
      throw new LemnosError(error.code, `${error.message} It has had ${MAX_REPAIRS[kind]} repairs, the limit.`);
    run.record(REJECTION.at(earlier.length + 1), error.rejection);
    await landing.leaveQueue(causeOf(error.rejection, 200));
    return false;
  }
}

function kindOf({ failure }: Rejection): keyof typeof MAX_REPAIRS {
  return failure ? 'red' : 'conflict';
}
