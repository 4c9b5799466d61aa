import { formatIssue } from '../../runs/describe.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import { isPlanning, type Stage } from '../../tickets/stages.ts';
import { CODE_ROUND, REVISED_PLAN } from '../../workflows/orch/records.ts';
import { planWorkflow } from '../../workflows/plan/workflow.ts';
import { enter } from '../../workflows/workflow.ts';
import { runCodeGate } from './code-gate.ts';
import type { Job } from './job.ts';
import { acceptanceByReview, hasSkippedPlanning } from './light-route.ts';
import type { Move } from './moves.ts';
import { workAndJudge } from './stage-turns.ts';

export interface StageOutcome extends Omit<Move, 'from' | 'step'> {
  /** The stage's own loop reached its cap, so another try would only repeat it. */
  shortfall?: boolean;
}

/** Does the work of one stage. Planning and implementation are the very workflows that people run by hand. */
export async function workOnStage(run: Run, job: Job, stage: Stage, previous: Move | undefined): Promise<StageOutcome> {
  // One review covered both documents.
  if (stage === 'design' && previous?.from === 'architecture')
    return { verdict: 'PASS', reason: previous.reason, documents: [] };

  const feedback = previous ? feedbackIn(previous) : job.spec.earlierFailure;
  if (isPlanning(stage)) return plan(run, job, stage, feedback);
  if (stage !== 'implementation')
    return (await acceptanceByReview(run, job, stage)) ?? workAndJudge(run, job, stage, feedback);
  const issues = feedback ? [{ text: feedback }] : [];
  const result = await runCodeGate(run, job, { issues, assumedSmall: hasSkippedPlanning(run, job) });
  return { ...outcomeOf(result), ...revisedPlan(run, job) };
}

/** The plan for the main checkout, if the coder's objection had it revised. */
function revisedPlan(run: Run, job: Job): Partial<StageOutcome> {
  const revisions = CODE_ROUND.all(run.state).flatMap((_, index) => run.recall(REVISED_PLAN.at(index + 1)) ?? []);
  const [first, last] = [revisions[0], revisions.at(-1)];
  if (!first || !last) return {};
  return { documents: [{ path: last.path, text: last.text, before: first.before }], plan: planNow(run, job) };
}

function planNow(run: Run, { spec }: Job): Move['plan'] {
  const documents = run.documents();
  const plan = documents.planOf(documents.findTask(spec.task.path));
  return plan && { hash: plan.hash, checklist: plan.checklist.map(({ text }) => text) };
}

export function outcomeOf({ outcome, message, issues = [] }: WorkflowResult): StageOutcome {
  if (outcome === 'passed') return { verdict: 'PASS', reason: message, documents: [] };
  return { verdict: 'FAIL', reason: [message, ...issues.map(formatIssue)].join(' '), documents: [], shortfall: true };
}

function feedbackIn({ from, verdict, reason }: Move): string | undefined {
  return verdict === 'PASS' ? undefined : `${from} gave the verdict ${verdict}: ${reason}`;
}

async function plan(run: Run, job: Job, stage: Stage, feedback: string | undefined): Promise<StageOutcome> {
  const earlier = run.documents();
  const task = earlier.findTask(job.spec.task.path);
  const paths = [earlier.architecturePath(task), earlier.planPath(task)];
  // Recorded, since a resumed stage may have written them already.
  const before = await run.once('before', () => Object.fromEntries(paths.map((path) => [path, earlier.readRaw(path)])));
  const reviseArchitecture = stage === 'architecture' && feedback !== undefined;
  const result = await enter(planWorkflow, run, { task: task.path, revise: feedback, reviseArchitecture });

  const documents = run.documents();
  const written = (result.files ?? []).map((path) => ({
    path,
    text: documents.readRaw(path) ?? '',
    before: before[path],
  }));
  return { ...outcomeOf(result), documents: written, plan: planNow(run, job) };
}
