import { type Check, type CheckResult, runChecks } from '../../evidence/checks.ts';
import type { OrchContext } from './context.ts';
import { CHECKS, type Work } from './records.ts';

/** Runs the checks, and once more on whatever they rewrote. `checked` is the work as it was when they last began. */
export async function checkWork(
  { run, workingTree, cache }: Pick<OrchContext, 'run' | 'workingTree' | 'cache'>,
  checks: Check[],
  round?: number,
): Promise<{ results: CheckResult[]; checked: Work }> {
  const runOnce = async () => {
    const checked = workingTree.work;
    let rewritten: string[] = [];
    const results = await runChecks(run.project, checks, run.signal, { cache, tree: checked.tree }).finally(
      async () => {
        rewritten = await workingTree.afterChecks();
      },
    );
    return { results, checked, rewritten };
  };
  if (checks.length === 0) return { results: [], checked: workingTree.work };
  run.showPhase(round ? `checks, round ${round}` : 'checks');
  const first = await runOnce();
  const { results, checked } = first.rewritten.length ? await runOnce() : first;
  for (const { command } of results.filter(({ flaky }) => flaky))
    run.note(`\`${command}\` is flaky: it failed, and then passed on the same tree.`);
  run.record(round ? CHECKS.at(round) : CHECKS, results);
  return { results, checked };
}
