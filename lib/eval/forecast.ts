import type { Project } from '../base/project.ts';
import { listRuns } from '../runs/history.ts';
import { sumUsage } from '../runs/spend.ts';
import { fewestTurns } from './arms.ts';
import { openOrigin } from './origin.ts';
import { describeCase } from './report/report.ts';
import { selectCases } from './selection.ts';
import type { EvalInput } from './workflow.ts';

export type EvalForecast = Awaited<ReturnType<typeof forecastEval>>;

/** The cases that an eval would run, and the least that it would take. No agent is started. */
export async function forecastEval(
  project: Project,
  input: EvalInput,
  { budgetUsd, signal, log }: { budgetUsd?: number; signal: AbortSignal; log(line: string): void },
) {
  const { cases, skipped } = await selectCases(await openOrigin(project, input.setup, signal), input, log);
  const turns = cases.length * input.arms.reduce((sum, arm) => sum + fewestTurns(arm), 0);
  // A fleet's charges repeat the turns of its jobs, while an eval's are the only record of its turns.
  const priced = listRuns(project.root)
    .flatMap((run) => (run.start.workflow === 'eval' ? run.spending : run.turns))
    .filter(({ costUsd }) => costUsd > 0);
  return {
    dryRun: true as const,
    casesFile: input.casesFile,
    cases: cases.map(describeCase),
    skipped,
    attempts: cases.length * input.arms.length,
    turns,
    estimateUsd: priced.length ? (turns * sumUsage(priced).costUsd) / priced.length : null,
    samples: priced.length,
    budgetUsd: budgetUsd ?? project.config.budgetUsd,
  };
}
