import { type Check, type CheckResult, failedGates, runChecks } from '../../evidence/checks.ts';
import type { OrchContext } from './context.ts';
import { CHECKS, type Work } from './records.ts';

const MAX_RUNS = 3;

/**
 * Runs the checks, and again while files change under them. `checked` is the work as it was when they last began, and
 * `unsettled` names the files that changed even then. `whenGreen` is a last check, which runs only if the others pass.
 */
export async function checkWork(
  { run, workingTree, cache }: Pick<OrchContext, 'run' | 'workingTree' | 'cache'>,
  checks: Check[],
  round?: number,
  whenGreen?: (work: Work) => Promise<CheckResult[]>,
): Promise<{ results: CheckResult[]; checked: Work; unsettled?: string[] }> {
  const runAll = async (work: Work) => {
    const results = await runChecks(run.project, checks, run.signal, { cache, tree: work.tree });
    return whenGreen && failedGates(results).length === 0 ? [...results, ...(await whenGreen(work))] : results;
  };
  const runOnce = async () => {
    const checked = workingTree.work;
    let rewritten: string[] = [];
    const results = await runAll(checked).finally(async () => {
      rewritten = await workingTree.afterChecks();
    });
    return { results, checked, rewritten };
  };
  if (checks.length === 0 && !whenGreen) return { results: [], checked: workingTree.work };
  run.showPhase(round ? `checks, round ${round}` : 'checks');
  let latest = await runOnce();
  for (let runs = 1; latest.rewritten.length && runs < MAX_RUNS; runs++) latest = await runOnce();
  const { results, checked, rewritten } = latest;
  for (const { command } of results.filter(({ flaky }) => flaky))
    run.note(`\`${command}\` is flaky: it failed, and then passed on the same tree.`);
  run.record(round ? CHECKS.at(round) : CHECKS, results);
  return { results, checked, unsettled: rewritten.length ? rewritten : undefined };
}
