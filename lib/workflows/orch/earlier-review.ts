import { revisionOf } from '../../base/revision.ts';
import { withTicks } from '../../documents/checklist.ts';
import { roleOf } from '../../evidence/changes/roles.ts';
import { changedFiles } from '../../repo/diff.ts';
import type { OrchContext } from './context.ts';
import { guidanceOf } from './guidance.ts';
import type { CodeRound } from './records.ts';
import type { Submission } from './review.ts';

/** A fingerprint of all that a review depends on, apart from the tree. */
export function basisOf(
  { run, assignment }: OrchContext,
  { findings, settings, disputes, browse }: Submission,
): string {
  const { task, plan, architecture } = assignment;
  const { name, model } = run.agentsByRole.reviewer ?? {};
  // A dispute earns one more review of the same tree, and a second dispute earns none.
  const heard = [guidanceOf(run), disputes.length > 0, ...(browse && run.project.config.browser ? [browse] : [])];
  const parts = [task, withTicks(plan?.text ?? '', []), architecture, findings, settings.panel, name, model, heard];
  return revisionOf(JSON.stringify(parts));
}

/** A review is never asked for twice on one tree, since that would only roll the dice again. */
export async function earlierReview(context: OrchContext, submission: Submission, basis: string) {
  const { rounds, input, workingTree } = context;
  for (const earlier of [...rounds, input.earlier?.reviewed].reverse()) {
    if (!earlier?.review || earlier.basis !== basis) continue;
    if (
      (await workingTree.isSame(earlier.tree, submission.work.tree)) ||
      (await hasOnlyReadTests(context, submission, earlier))
    )
      return { review: earlier.review, remarks: earlier.remarks };
  }
  return undefined;
}

/** Whether all that has changed since a passed round is tests that a stage's reviewer has read, and no proof is lost. */
async function hasOnlyReadTests(
  { input, workingTree }: OrchContext,
  { work, evidence }: Submission,
  earlier: CodeRound,
) {
  const read = input.earlier?.readByStage;
  const losesProof = earlier.evidence?.proof === 'proven' && evidence.proof !== 'proven';
  if (!read || !earlier.verdict.passed || losesProof || !(await workingTree.isSame(read, work.tree))) return false;
  const changed = await changedFiles(workingTree.checkout, workingTree.range(earlier.tree, work.tree));
  return changed.every((path) => roleOf(path) === 'test');
}
