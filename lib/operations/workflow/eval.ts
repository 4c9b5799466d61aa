import { relative, resolve } from 'node:path';
import * as z from 'zod';
import { dollars, plural, table } from '../../base/text.ts';
import { ARM_KINDS, parseArms } from '../../eval/arms.ts';
import { type EvalForecast, forecastEval } from '../../eval/forecast.ts';
import { subjectLine } from '../../eval/report/tables.ts';
import { defaultCasesFile } from '../../eval/selection.ts';
import { type EvalInput, evalWorkflow, unfinishedEval } from '../../eval/workflow.ts';
import type { RunResult } from '../../runs/events.ts';
import { defineOperation } from '../operation.ts';
import { budget, endsInResult, runWorkflow } from './running.ts';

export const evaluate = defineOperation({
  terminalOnly: true,
  name: 'workflow_eval',
  command: 'eval',
  description: "Measure Lemnos against the bare agent, on commits from the project's own history.",
  input: z.object({
    arms: z
      .array(z.string())
      .min(1)
      .default([...ARM_KINDS])
      .meta({ uniqueItems: true, description: 'what to compare, each perhaps with models: quick=<coder>+<reviewer>' }),
    dryRun: z.boolean().default(false).describe('list the cases and an estimate, and spend nothing'),
    cases: z.string().min(1).optional().describe("the file of cases: YAML, or SWE-bench's JSONL"),
    find: z.boolean().default(false).describe('search the history for more cases, and add them to the file'),
    range: z.string().min(1).default('HEAD').describe('the commits to search, as git log takes them'),
    limit: z.int().min(1).optional().describe('the most cases to find (10 when absent), or to take from the file'),
    setup: z
      .string()
      .min(1)
      .optional()
      .describe('a shell command that each copy needs before its tests, such as a build'),
    concurrency: z.int().min(1).max(100).default(4).describe('attempts at once'),
    fresh: z.boolean().default(false).describe('start anew, even if the same eval is unfinished'),
    budget,
  }),
  async handler(
    { arms, dryRun, cases, fresh, budget: budgetUsd, ...options },
    context,
  ): Promise<RunResult | EvalForecast> {
    const { project, directory, signal, onProgress } = context;
    const casesFile = cases ? resolve(directory, cases) : defaultCasesFile(project.root);
    const input: EvalInput = { ...options, arms: parseArms(arms), casesFile };
    if (dryRun) return forecastEval(project, input, { budgetUsd, signal, log: (log) => onProgress({ log }) });
    const runId = fresh ? undefined : unfinishedEval(project.root, input);
    if (runId) onProgress({ log: `Going on with ${runId}. --fresh starts anew.` });
    const start = { workflow: evalWorkflow.name, subject: arms.join(', '), input, roles: {}, budgetUsd };
    return runWorkflow(evalWorkflow, start, context, { runId });
  },
  present: (output, input, formatCommand) =>
    'dryRun' in output ? describeForecast(output) : endsInResult.present(output, input, formatCommand),
  exitCode: (output) => ('dryRun' in output ? 0 : endsInResult.exitCode(output)),
});

function describeForecast({
  cases,
  casesFile,
  attempts,
  turns,
  estimateUsd,
  samples,
  budgetUsd,
}: EvalForecast): string {
  const rows = cases.map(({ id, request, failToPass, passToPass }) => [
    id,
    subjectLine(request),
    String(failToPass.length),
    String(passToPass),
  ]);
  const cost =
    estimateUsd === null
      ? 'No earlier turn here has a price, so the cost is unknown.'
      : `That is about ${dollars(estimateUsd)}, at the mean price of ${plural(samples, 'earlier turn')}.`;
  return [
    table([['case', 'request', 'tests to fix', 'to keep'], ...rows]),
    `Without repairs, ${plural(attempts, 'attempt')} would take ${plural(turns, 'turn')}. ${cost} The budget is ${dollars(budgetUsd)}.`,
    `The cases are in ${relative('.', casesFile)}, which you can edit.`,
  ].join('\n\n');
}
