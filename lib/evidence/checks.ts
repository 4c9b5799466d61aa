import type { Config } from '../base/config-schema.ts';
import type { Project } from '../base/project.ts';
import { detectChecks } from '../repo/detect-checks.ts';
import type { Check, CheckResult } from './check.ts';
import type { CheckCache } from './check-cache.ts';
import { runCheck } from './run-check.ts';

export type { Check, CheckResult, CheckRun } from './check.ts';

/** A cache, and the git tree that the project's files hold now. */
export interface CachedTree {
  cache: CheckCache;
  tree: string;
}

/** The checks to hold the work to. Configured ones always gate; detected ones are tried first, to see if they can. */
export async function chooseChecks(project: Project, signal: AbortSignal, cached?: CachedTree): Promise<Check[]> {
  const { verify } = project.config;
  if (verify) return gating(verify);
  const results = await runChecks(project, gating(detectChecks(project.root)), signal, cached);
  return results.map(({ command, passed }) => ({ command, gates: passed }));
}

export function checkCommands({ root, config }: Project): string[] {
  return gating(config.verify ?? detectChecks(root)).map(({ command }) => command);
}

export function gating(entries: NonNullable<Config['verify']>): Check[] {
  return entries.map((entry) => ({ ...(typeof entry === 'string' ? { command: entry } : entry), gates: true }));
}

export async function runChecks(
  project: Project,
  checks: Check[],
  signal: AbortSignal,
  cached?: CachedTree,
): Promise<CheckResult[]> {
  const results = [];
  for (const check of checks) {
    const { cases, ...result } = await (cached?.cache.run(project, cached.tree, check, signal) ??
      runCheck(project, check, signal));
    results.push(result);
  }
  return results;
}

export function failedGates(results: CheckResult[]): CheckResult[] {
  return results.filter(({ gates, passed }) => gates && !passed);
}

/**
 * Whether green results prove anything: there are checks with something to run, and none of them is advisory. Given
 * a round's results, it counts a check whose first tests the work has added.
 */
export function canVerify(checks: Check[]): boolean {
  const usable = checks.filter(({ noTests }) => !noTests);
  return usable.length > 0 && usable.every(({ gates }) => gates);
}
