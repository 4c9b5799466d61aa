import { isDeepStrictEqual } from 'node:util';
import { LemnosError } from '../../base/errors.ts';
import { openCheckout } from '../../repo/git.ts';
import { settleTampering } from '../../runs/tampering.ts';
import { createDocuments } from '../saving.ts';
import type { Workflow } from '../workflow.ts';
import { checkCacheOf, currentCommands, takeAssignment } from './assignment.ts';
import { coderStep, restoreTicks } from './coder.ts';
import type { OrchContext } from './context.ts';
import { filesSoFar } from './files-so-far.ts';
import { addGuidance } from './guidance.ts';
import { alreadyFinished, handOver } from './hand-over.ts';
import { keepBest } from './keep-best.ts';
import { revisePlanIfUpheld } from './plan-objection.ts';
import { failedChecksOf, isStuck } from './progress.ts';
import { CODE_ROUND, KEPT_ROUND, type OrchInput } from './records.ts';
import { playRound } from './round.ts';
import { syncTicket } from './ticket.ts';
import { Ticks } from './ticks.ts';
import { upgradeFromVersion1 } from './upgrade.ts';
import { WorkingTree } from './working-tree.ts';

/** How often in a row a passed tree may change and be judged again before the run gives up waiting for it to settle. */
const MAX_REJUDGINGS = 2;

/** /orch: implement, check, review and fix, until the work passes or gets no further. It commits nothing. */
export const orchWorkflow: Workflow<OrchInput> = {
  name: 'orch',
  version: 2,
  editsTree: () => true,
  upgrade: upgradeFromVersion1,
  filesSoFar,
  async run(run, input) {
    if (input.followsUp && !input.revise) return alreadyFinished(run, input);
    const checkout = await openCheckout(run.project.root);
    settleTampering(run.context);
    const { task: path, quickTask: text } = input;
    if (text) await createDocuments(run, () => [{ path, text }]);
    const assignment = await takeAssignment(run, checkout, input);
    if (input.revise) await addGuidance(run, assignment.task.path, { words: input.revise });
    const context: OrchContext = {
      run,
      input,
      assignment,
      workingTree: await WorkingTree.open(run, checkout, assignment),
      ticks: new Ticks(run.project.root, assignment.plan?.path),
      cache: checkCacheOf(run),
      rounds: [],
    };
    await restoreTicks(context);
    await playRounds(context);
    const result = await handOver(context, await keepBest(context));
    // A job's ticket is the fleet's to move.
    if (run.context.ticket === undefined)
      for (const note of await syncTicket(run.project, input.task, result.outcome === 'passed')) run.note(note);
    return result;
  },
};

async function playRounds(context: OrchContext): Promise<void> {
  const { run, rounds, workingTree } = context;
  let rejudgings = 0;
  for (;;) {
    const key = CODE_ROUND.at(rounds.length + 1);
    let round = run.recall(key);
    const isNew = !round;
    if (!round) {
      const next = await nextStep(context);
      if (next === 'end') return;
      rejudgings = next === 'judge' && rounds.at(-1)?.verdict.passed ? rejudgings + 1 : 0;
      if (rejudgings > MAX_REJUDGINGS)
        throw new LemnosError(
          'tree-changing',
          `The working tree changed during each review, last in ${workingTree.work.editedOutside[0]}, so no verdict is true of it. Resume when it is still. If an agent's program writes that file, have git ignore it.`,
        );
      const coded = next === 'code';
      round = await run.once(key, () => playRound(context, { coded, isLast: !mayRefine(context, Number(coded)) }));
    }
    rounds.push(round);
    run.recordRound(round.verdict);
    if (isNew && round.review) await workingTree.look({ afterReview: true });
    await revisePlanIfUpheld(context, round);
  }
}

/** Whether the next round gives the coder a turn or only judges the tree, or whether there is none. */
async function nextStep(context: OrchContext): Promise<'code' | 'judge' | 'end'> {
  const { run, input, assignment, workingTree, rounds } = context;
  const last = rounds.at(-1);
  const turns = run.turnsOf(coderStep(context));
  // When the checks that failed have been corrected since, the coder may have nothing to fix.
  const commands = currentCommands(assignment, run.project);
  const areCorrected = (failed: string[] | undefined) =>
    failed && !isDeepStrictEqual(failed, commands) && !turns.some(({ reply }) => reply !== undefined);
  if (!last && input.judgeFirst) return 'judge';
  if (!last) return input.judgeOnly || (!input.revise && areCorrected(input.earlier?.failedChecks)) ? 'judge' : 'code';
  if (run.recall(KEPT_ROUND) || last.needsPlan) return 'end';
  if (last.verdict.passed)
    return (await workingTree.isSame(last.tree, (await workingTree.look()).tree)) ? 'end' : 'judge';
  if (areCorrected(failedChecksOf(last))) return 'judge';
  return turns.length || (mayRefine(context) && !isStuck(rounds)) ? 'code' : 'end';
}

/** Whether the coder may have another turn after those so far, and `more`. */
function mayRefine({ run, input, rounds }: OrchContext, more = 0): boolean {
  const turns = rounds.filter(({ coded }) => coded).length + more;
  return !input.judgeOnly && turns <= run.project.config.review.maxRefinements;
}
