import { hasCode, LemnosError, messageOf } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import {
  type Check,
  type CheckResult,
  failedGates,
  gating,
  retryFailures,
  runChecksOnce,
  tryChecks,
} from '../../evidence/checks.ts';
import { untrackedPaths } from '../../repo/worktrees.ts';
import type { Repository } from '../repository.ts';
import { Scratch } from './scratch.ts';

/** The project's checks as they will judge the work, each with its result in a fresh worktree. */
export interface Trial {
  tried: { check: Check; result: CheckResult }[];
  /** What they leave behind that git does not ignore. */
  byproducts: string[];
}

/** The checks run once. Given their `earlier` results, the red ones are retried alone instead. */
export interface CheckRequest {
  checks: Check[];
  earlier?: CheckResult[];
}

/** Runs checks on commits for the merge queue, which does not care where. */
export interface Checker {
  tryOn(commit: string, signal: AbortSignal): Promise<Trial>;
  check(commit: string, request: CheckRequest, signal: AbortSignal): Promise<CheckResult[]>;
  /** Removes the worktrees that are not in use. */
  close(): Promise<unknown>;
}

/** Stands for the command in the result of a tree on which the checks could not run. */
const SET_UP = 'the set-up';

/** Checks commits on this machine. It begins with a `borrowed` worktree, and opens more when checks run side by side. */
export function localChecker(repository: Repository, borrowed?: Scratch): Checker {
  const idle = borrowed ? [borrowed] : [];

  async function within<Result>(commit: string, signal: AbortSignal, use: (scratch: Scratch) => Promise<Result>) {
    const scratch = idle.pop() ?? (await Scratch.open(repository, commit, signal));
    return use(scratch).finally(() => idle.push(scratch));
  }

  return {
    tryOn: (commit, signal) =>
      within(commit, signal, async (scratch) => {
        if (scratch.freshAt !== commit) await scratch.install(await scratch.switchTo(commit), signal);
        return { tried: await tryChecks(scratch.project, signal), byproducts: await untrackedPaths(scratch.checkout) };
      }),
    check: (commit, { checks, earlier }, signal) =>
      within(commit, signal, async (scratch) => {
        await scratch.install(await scratch.switchTo(commit), signal);
        const first =
          earlier && earlier[0]?.command !== SET_UP ? earlier : await runChecksOnce(scratch.project, checks, signal);
        return earlier ? retryFailures(scratch.project, checks, first, signal) : first;
      }).catch(asRedCheck),
    close: () => Promise.all(idle.splice(0).map((scratch) => scratch !== borrowed && scratch.close())),
  };
}

/** A worktree for merges, and what checks them: that same worktree, unless the checks run `elsewhere`. */
export async function openScratch(repository: Repository, start: string, signal: AbortSignal, elsewhere?: Checker) {
  const scratch = await Scratch.open(elsewhere ? withoutSetUp(repository) : repository, start, signal);
  return { scratch, checker: elsewhere ?? localChecker(repository, scratch) };
}

/** The first check that is red on `commit`, even when run again. Detected checks count only if they work on `base`. */
export async function firstFailure(
  checker: Checker,
  { config: { verify } }: Project,
  { base, commit }: { base: string; commit: string },
  signal: AbortSignal,
): Promise<CheckResult | undefined> {
  const checks = verify ? gating(verify) : (await checker.tryOn(base, signal)).tried.map(({ check }) => check);
  const earlier = await checker.check(commit, { checks }, signal);
  if (failedGates(earlier).length === 0) return undefined;
  const [failure] = failedGates(await checker.check(commit, { checks, earlier }, signal));
  if (failure?.command !== SET_UP) return failure;
  throw new LemnosError(failure.refusal ? 'sandbox-refused' : 'setup-failed', failure.output);
}

/** Whether the checks could not run because of the tree: its packages do not install, or the sandbox refuses a test. */
export function isFaultOfTree(error: unknown): boolean {
  return hasCode(error, 'setup-failed', 'sandbox-refused');
}

/** A fault of the tree is one ticket's, and the queue searches for that ticket as it does after a red check. */
function asRedCheck(error: unknown): CheckResult[] {
  if (!isFaultOfTree(error)) throw error;
  const output = messageOf(error);
  const refusal = hasCode(error, 'sandbox-refused') ? output : undefined;
  return [{ command: SET_UP, gates: true, passed: false, output, refusal, diagnostics: [], durationMs: 0 }];
}

/** A worktree in which nothing is run needs no dependencies. */
function withoutSetUp({ project, ...repository }: Repository): Repository {
  const fleet = { ...project.config.fleet, setup: '', copy: [] };
  return { ...repository, project: { ...project, config: { ...project.config, fleet } } };
}
