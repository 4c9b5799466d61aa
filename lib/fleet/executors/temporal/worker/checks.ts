import { Context } from '@temporalio/activity';
import { type Checker, isFaultOfTree, localChecker } from '../../../merge-queue/checker.ts';
import { withHeartbeat } from '../connection.ts';
import { failureOf } from '../failures.ts';
import { commitPayload } from '../payload.ts';
import type { Assignment, CheckPayload, Ending } from '../protocol.ts';
import { findSecrets, masking } from '../secrets.ts';
import { fetchPayload, type WorkerContext } from './context.ts';

/** Runs the merge queue's checks. A fleet's worktrees are kept for its next check, until another fleet asks. */
export function checksOn(worker: WorkerContext) {
  const checkers = new Map<string, Checker>();
  const closeAllBut = (kept?: string) =>
    Promise.all([...checkers].map(([fleet, checker]) => fleet !== kept && checker.close()));

  async function check(assignment: Assignment): Promise<string> {
    const { cancellationSignal: signal } = Context.current();
    const { payload, here } = await fetchPayload<CheckPayload>(worker, assignment, signal);
    const { fleet, commit, run } = payload;
    const checker = checkers.get(fleet) ?? localChecker(here);
    checkers.set(fleet, checker);
    await closeAllBut(fleet);
    worker.log(`checks ${commit.slice(0, 7)} for the merge queue`);
    const ending: Ending<unknown> = await (run
      ? checker.check(commit, run, signal)
      : checker.tryOn(commit, signal)
    ).then(
      (result) => ({ result }),
      // Another worker would meet a fault of the tree too.
      (error) => (isFaultOfTree(error) ? { failure: failureOf(error) } : Promise.reject(error)),
    );
    const content = masking(findSecrets(here.project))(ending);
    const answer = await commitPayload(here, { content, commits: [], previous: assignment.payload });
    await worker.remote.push(answer, assignment.ref, signal);
    return answer;
  }

  return {
    check: (assignment: Assignment) =>
      withHeartbeat(assignment, () => check(assignment)).finally(() => worker.remote.forget(assignment.ref)),
    close: () => closeAllBut(),
  };
}
