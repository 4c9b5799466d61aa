import { LemnosError } from '../../base/errors.ts';
import type { Run } from '../../runs/run.ts';
import { isStage, isVerification, type Stage } from '../../tickets/stages.ts';
import { Ticks } from '../../workflows/orch/ticks.ts';
import type { Workflow } from '../../workflows/workflow.ts';
import type { JobResult } from '../executors/executor.ts';
import { hasPassedCodeGate, runCodeGate } from './code-gate.ts';
import type { Job } from './job.ts';
import { CODE_VERDICT, JOB, MOVE } from './keys.ts';
import { hasSkippedPlanning } from './light-route.ts';
import { decide, type Move, type Step } from './moves.ts';
import { outcomeOf, type StageOutcome, workOnStage } from './stages.ts';
import { upgradeFromVersion1 } from './upgrade.ts';

/** How often a job may be ready to land and then find its worktree changed. */
const MAX_LANDING_TRIES = 3;

/** Takes a ticket through the rest of its route, by the verdict of each stage. A ticket without a stage is just implemented. */
export const routeWorkflow: Workflow<Job, JobResult> = {
  name: JOB.name,
  version: 2,
  upgrade: upgradeFromVersion1,
  async run(run, job) {
    const { stage: first } = job.spec.ticket;
    const moves: Move[] = [];
    let stage: Stage = isStage(first) ? first : 'implementation';
    for (let visit = 1; ; visit++) {
      const from: Stage = stage;
      const move: Move = await run.once(MOVE.at(visit), () =>
        visitStage(run.within(`${visit}-${from}`), job, from, moves),
      );
      moves.push(move);
      const { step } = move;
      if (step.kind === 'block')
        return { ...verdictOnCode(run), verified: false, outcome: 'below-threshold', message: step.cause };
      if (step.kind !== 'land') stage = step.to;
      else if (!run.recall(MOVE.at(visit + 1)) && (await hasPassedCodeGate(run, job))) return passed(run, job, move);
    }
  },
};

async function visitStage(run: Run, job: Job, from: Stage, moves: Move[]): Promise<Move> {
  const { maxSendBacks } = run.project.config.fleet;
  const moveFor = ({ shortfall, ...outcome }: StageOutcome): Move => {
    const step: Step = shortfall
      ? { kind: 'block', cause: outcome.reason }
      : decide(job.spec.ticket, from, outcome, moves, maxSendBacks);
    const needsPlan = step.kind === 'block' && outcome.verdict === 'FAIL' && hasSkippedPlanning(run, job);
    return { ...outcome, from, step: needsPlan ? { kind: 'back', to: 'architecture' } : step };
  };
  if (moves.filter(({ step }) => step.kind === 'land').length >= MAX_LANDING_TRIES)
    throw new LemnosError('tree-changing', 'The worktree changed after each review, so nothing was landed.');

  const previous = moves.at(-1);
  const move = previous?.step.kind === 'land' ? previous : moveFor(await workOnStage(run, job, from, previous));
  if (move.step.kind !== 'land' || (await hasPassedCodeGate(run, job))) return move;

  // Another stage, or a person, has written code that the gate has not seen.
  const judged = outcomeOf(await runCodeGate(run.within('gate'), job, { judgeOnly: true }));
  return judged.verdict === 'PASS' ? move : moveFor({ ...judged, shortfall: !isVerification(from) });
}

function passed(run: Run, job: Job, { reason }: Move): JobResult {
  const documents = run.documents();
  const ticks = new Ticks(documents.root, documents.planPath(documents.findTask(job.spec.task.path)));
  return { ...verdictOnCode(run), outcome: 'passed', message: reason, completed: ticks.ticked() };
}

/** A job that wrote no code has had nothing verified. */
function verdictOnCode(run: Run) {
  const { tree: _, ...verdict } = run.recall(CODE_VERDICT) ?? { score: null, verified: false };
  return verdict;
}
