import { type Checker, isFaultOfTree, localChecker } from '../../../merge-queue/checker.ts';
import { failureOf } from '../../../transport/ending.ts';
import type { CheckPayload } from '../../../transport/payloads.ts';
import type { Task } from './activity.ts';

/** Runs a check of the merge queue. A caller's worktrees stay in `checkers` for its next check, until another asks. */
export async function runMergeCheck(checkers: Map<string, Checker>, task: Task<CheckPayload>): Promise<string> {
  const { content, remote, ref, payload, secrets, signal } = task;
  const { caller, commit, request } = content;
  const checker = checkers.get(caller) ?? localChecker(task.repository);
  checkers.set(caller, checker);
  await Promise.all([...checkers.values()].map((other) => other !== checker && other.close()));
  const ending = await (request ? checker.check(commit, request, signal) : checker.tryOn(commit, signal)).then(
    (result) => ({ result }),
    // Another worker would meet a fault of the tree too.
    (error) => (isFaultOfTree(error) ? { failure: failureOf(error) } : Promise.reject(error)),
  );
  return remote.send(ref, { content: ending, previous: payload }, secrets, signal);
}
