import { listed } from '../../base/text.ts';
import type { OrchContext } from './context.ts';
import { bestOf } from './progress.ts';
import { type CodeRound, KEPT_ROUND } from './records.ts';

/** Returns the round whose work the run leaves, and puts that work back if a later round did worse. */
export async function keepBest({ run, workingTree, rounds }: OrchContext): Promise<CodeRound> {
  const last = rounds.at(-1) as CodeRound;
  if (last.verdict.passed) return last;
  const { tree } = await workingTree.look();
  const { ticket, worker } = run.context;
  const place = ticket ? `in ${workingTree.checkout.top}` : 'at the top of the working tree';
  const advice = (wanted: CodeRound, present: CodeRound) => (worker ? '' : ` ${howToHave(wanted, present, place)}`);
  const number = await run.once(KEPT_ROUND, async () => {
    const best = bestOf(rounds) ?? last;
    if (best === last || (await workingTree.canRestore(best))) return best.verdict.round;
    run.note(
      `Round ${best.verdict.round} did best, but putting it back might undo edits of yours.${advice(best, last)}`,
    );
    return last.verdict.round;
  });

  const kept = rounds[number - 1] ?? last;
  if (kept !== last && (await workingTree.canRestore(kept)) && !(await workingTree.isSame(kept.tree, tree))) {
    const files = await workingTree.restore(kept);
    if (files.length)
      run.note(`Round ${number} did best, so its work was put back in ${listed(files, 20)}.${advice(last, kept)}`);
  }
  return kept;
}

function howToHave(wanted: CodeRound, present: CodeRound, place: string): string {
  const command = `git diff --binary ${present.tree.slice(0, 12)} ${wanted.tree.slice(0, 12)} | git apply`;
  return `To have round ${wanted.verdict.round}'s files, run this ${place}: ${command}`;
}
