// The turns that the light route saves a job, and when it must take them after all.
import { oneLine } from '../../base/text.ts';
import { isSmallAndSafe } from '../../documents/task.ts';
import type { Run } from '../../runs/run.ts';
import { isStage, isVerification, type Stage, stageNumber } from '../../tickets/stages.ts';
import { hasPassedCodeGate } from './code-gate.ts';
import type { Job } from './job.ts';
import { CODE_VERDICT, MOVE } from './keys.ts';
import type { Move } from './moves.ts';

/** Whether the job works without a plan only because its task was called small. */
export function hasSkippedPlanning(run: Run, { spec }: Job): boolean {
  const { stage } = spec.ticket;
  if (!isStage(stage) || stageNumber(stage) <= stageNumber('design')) return false;
  const documents = run.documents();
  const task = documents.findTask(spec.task.path);
  return isSmallAndSafe(task) && !documents.planOf(task);
}

/** The verdict on the acceptance criteria, if the code review has confirmed each of them on this very tree. */
export async function acceptanceByReview(
  run: Run,
  job: Job,
  stage: Stage,
): Promise<Omit<Move, 'from' | 'step'> | undefined> {
  const { route, acceptance_criteria: criteria } = job.spec.ticket;
  if (route !== 'light' || !isVerification(stage)) return undefined;
  // What the stage's own reviewer has been asked, or has found, is not for another to overrule.
  const wasAsked = run.turnsOf({ step: 'review-stage' }).length > 0;
  if (wasAsked || MOVE.all(run.state).some(({ from }) => from === stage)) return undefined;

  const { tree, requirements = [] } = CODE_VERDICT.in(run.state) ?? {};
  const isConfirmed =
    requirements.length > 0 &&
    requirements.every(({ met }) => met) &&
    criteria.every((criterion) => requirements.some(({ text }) => text === oneLine(criterion)));
  if (!tree || !isConfirmed || !(await hasPassedCodeGate(run, job))) return undefined;
  return { verdict: 'PASS', reason: 'The code review confirmed every requirement.', documents: [] };
}
