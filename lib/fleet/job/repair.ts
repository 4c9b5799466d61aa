import { messageOf } from '../../base/errors.ts';
import { listed, oneLine } from '../../base/text.ts';
import { excerpt } from '../../evidence/findings/finding.ts';
import { lostLandedLines } from '../../evidence/findings/landed-lines.ts';
import { git } from '../../repo/git.ts';
import type { Issue } from '../../runs/events.ts';
import { isFatal } from '../../runs/fatal.ts';
import type { Run } from '../../runs/run.ts';
import type { JobResult } from '../executors/executor.ts';
import { causeOf } from '../merge-queue/rejection.ts';
import { runCodeGate } from './code-gate.ts';
import { CODE_VERDICT, REJECTION, RESULT } from './keys.ts';
import { holdsResolution, type Merge, mergeLanded, RESOLVED, undoMerge } from './repair-merge.ts';
import { recordSaved } from './saved-work.ts';
import { outcomeOf } from './stages.ts';

const MAX_OUTPUT_CHARS = 4000;
const MAX_QUOTED_LINES = 20;

/**
 * Makes work that the merge queue gave back fit what has landed. Whatever a model writes for that passes the code
 * gate, measured from the landed work, so that a line of another ticket that it removes shows in the diff.
 */
export async function repair(run: Run, merge: Merge): Promise<JobResult> {
  const { rejection, workspace } = merge;
  const repairs = REJECTION.all(run.state).length;
  const before = { ...(RESULT.in(run.state) as JobResult), repairs };
  const name = `repair-${repairs}`;
  const gate = run.within(name).within('gate');
  const cause = causeOf(rejection);
  // The first merge has no scope of its own, which is how journals of the first release hold it.
  const merging = repairs === 1 ? run : run.within(name);

  // Once the gate has begun a turn, the merge is safe on the branch or in a checkpoint, and may have been worked on.
  if (!run.state.turns.some(({ key }) => key.startsWith(`${name}/gate/`))) {
    try {
      await mergeLanded(merging, merge);
      recordSaved(run);
    } catch (error) {
      // Half a merge must not stay on the branch, where another job or a person may go on from it.
      if (!isFatal(error) || !holdsResolution(merging)) await undoMerge(merge);
      if (isFatal(error)) throw error;
      return { ...before, outcome: 'failed', verified: false, message: `${cause} ${messageOf(error)}` };
    }
  }
  const merged = { ...before, mergedWith: rejection.onto };
  if (!rejection.failure && merging.recall(RESOLVED)?.files.length === 0) {
    // Only lockfiles were regenerated. The review stands, and the merge queue checks the result.
    const tree = await git(workspace.checkout.top, ['rev-parse', 'HEAD^{tree}']);
    run.record(CODE_VERDICT, { ...run.recall(CODE_VERDICT), tree });
    return merged;
  }

  const issues = await gate.once('repair-issues', () => issuesOf(merge));
  const job = { spec: merge.spec, workspace, base: rejection.onto };
  const result = await runCodeGate(gate, job, { issues, judgeFirst: !rejection.failure, mergedWork: rejection.work });
  const { tree: _, ...verdict } = CODE_VERDICT.in(run.state) ?? {};
  if (result.outcome === 'passed') return { ...merged, ...verdict };
  const message = `${cause} The repair did not pass. ${oneLine(outcomeOf(result).reason)}`;
  return { ...merged, ...verdict, outcome: 'failed', verified: false, message };
}

async function issuesOf({ workspace, rejection }: Merge): Promise<Issue[]> {
  if (rejection.failure) {
    const advice = 'The files hold both this work and what other tickets have landed. Make the two work together.';
    return [{ text: `${advice} ${causeOf(rejection, MAX_OUTPUT_CHARS)}` }];
  }
  const lost = await lostLandedLines(workspace.checkout, rejection.work, await workspace.changesSince(rejection.onto));
  if (lost.length === 0) return [];
  const lines = lost.map(({ place }) => `"${excerpt(place)}"`);
  const advice =
    'Resolving a merge conflict removed lines that other tickets have landed. What they did must still be done';
  return [{ text: `${advice}: ${listed(lines, MAX_QUOTED_LINES)}.` }];
}
