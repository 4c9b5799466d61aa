import * as z from 'zod';
import { revisionOf } from '../../base/revision.ts';
import { reviewablePatch } from '../../repo/diff.ts';
import { editsIn } from '../../repo/tree-edits.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { choice, Text } from '../../workflows/replies.ts';
import type { Job } from './job.ts';
import { READ_BY_STAGE } from './keys.ts';
import type { Verdict } from './moves.ts';

/** A clear verdict, with the tree and a fingerprint of all else that it judged. */
const JUDGED = new Key<{ tree: string; basis: string; verdict: Verdict }>('judged');

const VerdictReply = z.object({
  verdict: choice(['PASS', 'FAIL', 'UNCLEAR']),
  reason: Text,
  fault: choice(['code', 'document']).optional().catch(undefined),
});

/**
 * The reviewer's verdict on a stage. A clear one stands while the tree and `subject` stay as they are, since asking
 * again would only roll the dice.
 */
export async function judgeStage(run: Run, job: Job, subject: unknown, promptData: () => object): Promise<Verdict> {
  const { workspace } = job;
  const basis = revisionOf(JSON.stringify(subject));
  const earlier = JUDGED.all(run.state).findLast((judged) => judged.basis === basis);
  if (earlier && (await editsIn(workspace.checkout, await workspace.changesSince(earlier.tree))).length === 0)
    return earlier.verdict;

  const verdict: Verdict = await run.ask('review-stage', {
    role: 'reviewer',
    access: 'read',
    async prompt() {
      const range = await workspace.changesSince(job.base);
      run.context.journal.append(READ_BY_STAGE.event({ tree: range.to }));
      const patch = await reviewablePatch(workspace.checkout, range);
      return run.render('templates/review-stage', { ...promptData(), patch });
    },
    reply: VerdictReply,
  });
  const tree = READ_BY_STAGE.in(run.state)?.tree;
  if (tree && verdict.verdict !== 'UNCLEAR') run.record(JUDGED, { tree, basis, verdict });
  return verdict;
}
