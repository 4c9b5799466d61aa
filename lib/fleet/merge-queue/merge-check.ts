import { hasCode, messageOf } from '../../base/errors.ts';
import { type Check, type CheckResult, retryFailures, runChecksOnce } from '../../evidence/checks.ts';
import type { Repository } from '../repository.ts';
import { Scratch } from './scratch.ts';

/** Runs the checks on a commit, once. Given its `earlier` results, it retries the red ones alone instead. */
export type MergeCheck = (commit: string, signal: AbortSignal, earlier?: CheckResult[]) => Promise<CheckResult[]>;

/** Stands for the command in the result of a tree on which the checks could not run. */
const SET_UP = 'the set-up';

/** Checks commits on this machine. It borrows `first`, and opens more worktrees when checks run side by side. */
export function localMergeCheck(
  repository: Repository,
  first: Scratch,
  checks: Check[],
): { check: MergeCheck; close(): Promise<unknown> } {
  const idle = [first];
  const opened: Scratch[] = [];
  const open = async (commit: string, signal: AbortSignal) => {
    const scratch = await Scratch.open(repository, commit, signal);
    opened.push(scratch);
    return scratch;
  };

  const check: MergeCheck = async (commit, signal, earlier) => {
    let scratch = idle.pop();
    try {
      scratch ??= await open(commit, signal);
      await scratch.install(await scratch.switchTo(commit), signal);
      const first =
        earlier && earlier[0]?.command !== SET_UP ? earlier : await runChecksOnce(scratch.project, checks, signal);
      return earlier ? await retryFailures(scratch.project, checks, first, signal) : first;
    } catch (error) {
      // Packages that do not install together, and a test that the sandbox refuses, are one ticket's fault, which the
      // search must find.
      if (!hasCode(error, 'setup-failed') && !hasCode(error, 'sandbox-refused')) throw error;
      const output = messageOf(error);
      const refusal = hasCode(error, 'sandbox-refused') ? output : undefined;
      return [{ command: SET_UP, gates: true, passed: false, output, refusal, diagnostics: [], durationMs: 0 }];
    } finally {
      if (scratch) idle.push(scratch);
    }
  };
  return { check, close: () => Promise.all(opened.map((scratch) => scratch.close())) };
}
