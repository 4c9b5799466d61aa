import { tickedItems } from '../../documents/checklist.ts';
import type { Run } from '../../runs/run.ts';
import { isStage, type Stage } from '../../tickets/stages.ts';
import type { JobResult } from '../executors/executor.ts';
import type { Job } from './job.ts';
import { decide, MOVE_KEY, type Move } from './moves.ts';
import { Stages } from './stages.ts';

/** Takes a ticket through the rest of its route, by the verdict of each stage. A ticket without a stage is just implemented. */
export async function walkRoute(run: Run, job: Job): Promise<JobResult> {
  const { ticket, earlierFailure } = job.spec;
  const stages = new Stages(job);
  const moves: Move[] = [];
  let stage: Stage = isStage(ticket.stage) ? ticket.stage : 'implementation';
  let feedback = earlierFailure;

  for (;;) {
    const visit = moves.length + 1;
    const from: Stage = stage;
    const { shortfall, ...outcome } = await stages.work(run.within(`${visit}-${from}`), from, feedback, moves.at(-1));
    const { maxSendBacks } = run.project.config.fleet;
    const step = shortfall
      ? { kind: 'block' as const, cause: outcome.reason }
      : decide(ticket, from, outcome, moves, maxSendBacks);
    const move: Move = await run.once(`${MOVE_KEY}${visit}`, () => ({ ...outcome, from, step }));
    moves.push(move);

    const { score, verified } = stages.standing;
    if (move.step.kind === 'block') return { outcome: 'below-threshold', message: move.step.cause, score };
    if (move.step.kind === 'land')
      return { outcome: 'passed', message: move.reason, score, verified, completed: tickedItems(stages.plan()) };
    stage = move.step.to;
    feedback = move.verdict === 'PASS' ? undefined : `${move.from} gave the verdict ${move.verdict}: ${move.reason}`;
  }
}
