import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { fromDirectory } from '../repo/diff.ts';
import { type Checkout, revision } from '../repo/git.ts';
import { snapshot } from '../repo/snapshot.ts';
import { editsIn } from '../repo/tree-edits.ts';
import { CODE_ROUND, KEPT_ROUND } from '../workflows/orch/records.ts';
import { isRevisedSince } from '../workflows/orch/revised.ts';
import { latestTries } from '../workflows/orch/unfinished.ts';
import { overview } from './overview.ts';

/** Whether a task is done, and neither its documents have been revised nor its work been taken out since. */
export async function isFinished(project: Project, checkout: Checkout, task: string): Promise<boolean> {
  const { state } = (await overview(project)).tasks.find(({ path }) => path === task) ?? {};
  if (state !== 'done' && state !== 'accepted') return false;
  const last = latestTries(project.root).find(({ start }) => start.subject === task);
  if (!last) return true;
  // A review ticks what it confirms even when it fails the work, so a full checklist is not enough.
  if ((state === 'done' && last.result?.outcome !== 'passed') || isRevisedSince(project, last)) return false;

  const round = CODE_ROUND.all(last).slice(0, KEPT_ROUND.in(last)).at(-1);
  if (!round?.files.length || !(await revision(checkout.top, `${round.base}^{tree}`))) return true;
  const edits = await editsIn(checkout, { from: round.base, to: await snapshot(checkout), ignoring: [] });
  return edits.some(({ path }) => round.files.includes(fromDirectory(checkout, path)));
}

/** A run with nothing to do ends as passed, which must never be said of work that a person accepted. */
export async function refuseAccepted(project: Project, task: string): Promise<void> {
  if ((await overview(project)).tasks.some(({ path, state }) => path === task && state === 'accepted'))
    throw new UsageError(
      'accepted',
      `You accepted the work on ${task} as it is, so nothing was spent. Say what to change with --revise, or add --fresh to do it all again.`,
    );
}
