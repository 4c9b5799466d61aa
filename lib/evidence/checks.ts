import type { Config } from '../base/config-schema.ts';
import type { Project } from '../base/project.ts';
import { detectChecks } from '../repo/detect-checks.ts';
import type { Check, CheckResult } from './check.ts';
import type { CheckCache } from './check-cache.ts';
import { executeWithinLimit, isKnownFailure, retryAlone } from './check-limit.ts';
import { type Execution, execute } from './execute.ts';
import { idsOf } from './reports/test-case.ts';
import { judge, requireUnrefused } from './run-check.ts';

export type { Check, CheckResult, CheckRun } from './check.ts';

/** A cache, and the git tree that the project's files hold now. */
export interface CachedTree {
  cache: CheckCache;
  tree: string;
}

/** The checks to hold the work to. Configured ones always gate; detected ones are tried first, to see if they can. */
export async function chooseChecks(project: Project, signal: AbortSignal, cached?: CachedTree): Promise<Check[]> {
  const { verify } = project.config;
  return verify ? gating(verify) : (await tryChecks(project, signal, cached)).map(({ check }) => check);
}

/** Runs the project's checks before any work, and returns each as it will judge the work, with its result. */
export async function tryChecks(
  project: Project,
  signal: AbortSignal,
  cached?: CachedTree,
): Promise<{ check: Check; result: CheckResult }[]> {
  const { verify } = project.config;
  const tried = [];
  for (const given of projectChecks(project)) {
    const adapt = (execution: Execution) => (verify ? given : tolerating(given, execution));
    const execution = await executeWithRetry(project, given, (each) => judge(adapt(each), each).passed, signal, cached);
    // A test that the sandbox fails would otherwise be excused as having failed before.
    requireUnrefused(given.command, execution);
    const { cases, ...result } = judge(adapt(execution), execution);
    const check = result.passed || verify ? adapt(execution) : { ...given, gates: false };
    tried.push({ check, result: { ...result, gates: check.gates } });
  }
  return tried;
}

/** The check, made to accept what is wrong in `execution`: its failing tests, or its lack of any. */
function tolerating(check: Check, { results }: Execution): Check {
  if (!results) return check;
  const knownFailures = [...idsOf(results.cases, 'failed')];
  if (knownFailures.length) return { ...check, knownFailures };
  return results.cases.some(({ status }) => status === 'passed') ? check : { ...check, noTests: true };
}

/** The configured checks, or else the detected ones, before any has been tried. */
export function projectChecks({ root, config }: Project): Check[] {
  return gating(config.verify ?? detectChecks(root));
}

export function checkCommands(project: Project): string[] {
  return projectChecks(project).map(({ command }) => command);
}

export function gating(entries: NonNullable<Config['verify']>): Check[] {
  const checks = entries.map((entry) => ({ ...(typeof entry === 'string' ? { command: entry } : entry), gates: true }));
  // A shell exits with 0 on a blank command, which would make any work look checked.
  return checks.filter(({ command }) => command.trim());
}

/** Runs the checks in order. A gating check that is red gets a second run, so that no turn is paid for a flaky test. */
export async function runChecks(
  project: Project,
  checks: Check[],
  signal: AbortSignal,
  cached?: CachedTree,
): Promise<CheckResult[]> {
  const results = [];
  for (const check of checks) {
    results.push(resultOf(check, await executeWithRetry(project, check, acceptedBy(check), signal, cached)));
  }
  return results;
}

/** The first half of `runChecks`, for a caller that may not need to know whether a red result is true. */
export async function runChecksOnce(project: Project, checks: Check[], signal: AbortSignal): Promise<CheckResult[]> {
  const results = [];
  for (const check of checks) results.push(resultOf(check, await firstRun(project, check, signal)));
  return results;
}

/** The second half of `runChecks`. `earlier` holds a result for each of the checks. */
export async function retryFailures(
  project: Project,
  checks: Check[],
  earlier: CheckResult[],
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const results = [...earlier];
  for (const [index, check] of checks.entries()) {
    if (!check.gates || earlier[index]?.passed) continue;
    results[index] = resultOf(check, await secondRun(project, check, acceptedBy(check), signal));
  }
  return results;
}

function firstRun(project: Project, check: Check, signal: AbortSignal): Promise<Execution> {
  return executeWithinLimit(check.command, () => execute(project, check, signal), signal);
}

function secondRun(project: Project, check: Check, accepts: (execution: Execution) => boolean, signal: AbortSignal) {
  return retryAlone(check.command, () => execute(project, check, signal), accepts, signal);
}

function acceptedBy(check: Check): (execution: Execution) => boolean {
  return (execution) => !check.gates || judge(check, execution).passed;
}

function resultOf(check: Check, execution: Execution): CheckResult {
  const { cases, ...result } = judge(check, execution);
  if (check.gates && !result.passed) requireUnrefused(check.command, result);
  return result;
}

/**
 * Executes a check, and once more, alone, unless that is accepted, is a known failure, or timed out with no other check
 * running. A stored execution counts as the first, but a red one is never the last. When it turns green, that is not
 * called flaky, because the environment may have been repaired since.
 */
async function executeWithRetry(
  project: Project,
  check: Check,
  accepts: (execution: Execution) => boolean,
  signal: AbortSignal,
  cached?: CachedTree,
): Promise<Execution> {
  const entry = cached?.cache.entry(project, cached.tree, check);
  const stored = entry?.read(accepts);
  const isKnown = (execution: Execution) => !accepts(execution) && isKnownFailure(check.command, execution);
  let execution = stored && !isKnown(stored) ? stored : await firstRun(project, check, signal);
  if (!accepts(execution) && !isKnown(execution) && (!execution.timedOut || execution.overlapped)) {
    execution = await secondRun(project, check, accepts, signal);
    if (!stored && accepts(execution)) execution.flaky = true;
  }
  if (execution !== stored) await entry?.write(execution);
  return execution;
}

export function failedGates(results: CheckResult[]): CheckResult[] {
  return results.filter(({ gates, passed }) => gates && !passed);
}

/**
 * Whether green results prove anything: there are checks with something to run, and none of them is advisory. Given
 * a round's results, it counts a check whose first tests the work has added. Pages that load are not enough.
 */
export function canVerify(checks: (Check & Pick<CheckResult, 'browser'>)[]): boolean {
  const usable = checks.filter(({ noTests, browser }) => !noTests && !browser);
  return usable.length > 0 && usable.every(({ gates }) => gates);
}
