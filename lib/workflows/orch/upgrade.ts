import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { CODE_GATE } from '../gate.ts';
import { ASSIGNMENT, CHECKS, CODE_ROUND, UNDER_REVIEW, WORK } from './records.ts';

/** The tree after each of the coder's turns, as version 1 recorded it. */
const WORK_AFTER_TURN = new Key<{ tree: string; files: string[] }>('work');

/** Version 1 recorded the parts of a round, and judged them again on every replay. This makes whole rounds of them. */
export function upgradeFromVersion1(run: Run): void {
  const base = run.recall(ASSIGNMENT)?.tree;
  if (!base) return;
  const seen = { tree: base, base, outsideEdits: 0 };
  let isCoding = false;
  for (let round = 1; ; round++) {
    const work = run.recall(WORK_AFTER_TURN.at(round));
    const turns = ['implement', 'fix'].flatMap((step) => run.turnsOf({ step, round }));
    if (!work) {
      isCoding = turns.length > 0;
      if (round === 1 && !isCoding) return;
      break;
    }
    seen.tree = work.tree;
    if (run.turnsOf({ step: 'review-code', round }).length)
      run.record(UNDER_REVIEW.at(round), { tree: work.tree, count: 1 });
    const verdict = run.recallRound(CODE_GATE.name, round);
    if (!verdict) continue;
    const { score, scores, issues } = verdict;
    run.record(CODE_ROUND.at(round), {
      ...seen,
      verdict,
      coded: true,
      files: work.files,
      results: run.recall(CHECKS.at(round)) ?? [],
      review: score === null ? undefined : { scores, issues },
      findings: [],
      requirements: [],
      remarks: [],
    });
  }
  run.record(WORK, { ...seen, isCoding, editedOutside: [] });
}
