import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ensureIgnoredFolder, portablePath } from '../base/files.ts';
import { plural, progressBar } from '../base/text.ts';
import type { WorkflowResult } from '../runs/events.ts';
import { resultOfError } from '../runs/finish.ts';
import { isRunning, listRuns } from '../runs/history.ts';
import { Key } from '../runs/key.ts';
import type { Run } from '../runs/run.ts';
import { inputOf, type Workflow } from '../workflows/workflow.ts';
import { type Arm, requireAgents, slugOf } from './arms.ts';
import { ATTEMPT, type AttemptPlan, type EvalFolders, runAttempt } from './attempt.ts';
import { EVAL_FOLDER, type Origin, openOrigin } from './origin.ts';
import { inPool } from './pool.ts';
import { writeReport } from './report/files.ts';
import { buildReport, type Report } from './report/report.ts';
import { reportText } from './report/tables.ts';
import { digestOf, type Selection, type SelectionOptions, selectCases } from './selection.ts';
import { removeWork, workFolderOf } from './work-folder.ts';

const SELECTION = new Key<Selection>('selection');

export interface EvalInput extends SelectionOptions {
  arms: Arm[];
  setup?: string;
}

/** `lemnos eval`: has each arm solve past commits again, and lets their tests decide. */
export const evalWorkflow: Workflow<EvalInput, WorkflowResult & Report> = {
  name: 'eval',
  version: 1,
  async run(run, input) {
    const { project, state } = run;
    const origin = await openOrigin(project, input.setup, run.signal);
    for (const arm of input.arms) await requireAgents(run, arm);
    const selection = await run.once(
      SELECTION,
      () => selectCases(origin, input, (text) => log(run, text)),
      'trying the cases',
    );
    const folders = {
      work: workFolderOf(state.id),
      report: join(ensureIgnoredFolder(join(project.root, EVAL_FOLDER)), state.id),
    };
    // Case by case, so that an eval which stops early has tried all arms on much the same cases.
    const plans = selection.cases.flatMap((testCase, at) =>
      input.arms.map((arm) => ({ testCase, arm, name: `${at + 1}-${slugOf(arm.name)}` })),
    );
    const message = `Ran ${plural(selection.cases.length, 'case')} on ${plural(input.arms.length, 'arm')}.`;
    const ending = await runAttempts(run, origin, plans, folders, input.concurrency).then(
      (): WorkflowResult => ({ outcome: 'passed', message }),
      (error) => resultOfError(error, state.id),
    );

    const report = buildReport(selection, input.arms, ATTEMPT.all(state));
    const about = { runId: state.id, project: project.root, startedAt: state.startedAt };
    const files = (await writeReport(folders.report, report, about)).map((file) => portablePath(project.root, file));
    return { ...ending, ...report, report: reportText(report), files };
  },
};

/** The id of the latest eval, if it did not finish and was asked for just the same. */
export function unfinishedEval(root: string, input: EvalInput): string | undefined {
  const [latest] = listRuns(root, evalWorkflow.name);
  const selection = latest && SELECTION.in(latest);
  if (!selection || latest.result?.outcome === 'passed' || isRunning(root, latest.id)) return undefined;
  const essence = (given: EvalInput | undefined) => JSON.parse(JSON.stringify({ ...given, concurrency: undefined }));
  const isSame = isDeepStrictEqual(essence(inputOf(evalWorkflow, latest)), essence(input));
  return isSame && selection.fileDigest === digestOf(input.casesFile) ? latest.id : undefined;
}

async function runAttempts(run: Run, origin: Origin, plans: AttemptPlan[], folders: EvalFolders, concurrency: number) {
  const scopeOf = ({ name }: AttemptPlan) => run.within(name);
  const showProgress = () => {
    const done = ATTEMPT.all(run.state).length;
    const label = `${progressBar(done, plans.length)} ${done} of ${plural(plans.length, 'attempt')}`;
    run.context.journal.append({ type: 'working', label, quiet: true });
    return `${done}/${plans.length}`;
  };
  showProgress();
  const open = plans.filter((plan) => !scopeOf(plan).recall(ATTEMPT));
  await inPool(open, concurrency, async (plan) => {
    const { solved, turns } = await runAttempt(scopeOf(plan), origin, plan, folders);
    log(run, `${plan.name}: ${solved ? 'solved' : 'not solved'} in ${plural(turns, 'turn')} (${showProgress()})`);
    await removeWork(join(folders.work, plan.name));
  });
  await removeWork(folders.work);
}

function log(run: Run, text: string): void {
  run.context.journal.append({ type: 'log', text });
}
