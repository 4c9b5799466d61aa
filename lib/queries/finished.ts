import type { Project } from '../base/project.ts';
import { fromDirectory } from '../repo/diff.ts';
import { type Checkout, hasTree } from '../repo/git.ts';
import { snapshot } from '../repo/snapshot.ts';
import { editsIn } from '../repo/tree-edits.ts';
import type { RunState } from '../runs/state.ts';
import { ASSIGNMENT, keptRounds } from '../workflows/orch/records.ts';
import { isRevisedSince } from '../workflows/orch/revised.ts';
import { isSettled, latestTry } from '../workflows/orch/unfinished.ts';
import { overview } from './overview.ts';

/** How a task was finished, unless its documents have been revised or its work has been taken out since. */
export async function finishedAs(
  project: Project,
  checkout: Checkout,
  task: string,
): Promise<'done' | 'accepted' | undefined> {
  const { state } = (await overview(project)).tasks.find(({ path }) => path === task) ?? {};
  if (state !== 'done' && state !== 'accepted') return undefined;
  const last = latestTry(project.root, task);
  if (!last) return state;
  // A review ticks what it confirms even when it fails the work, so a full checklist is not enough.
  if ((state === 'done' && !isSettled(project.root, last)) || isRevisedSince(project, last)) return undefined;
  return (await isTakenOut(checkout, last)) ? undefined : state;
}

async function isTakenOut(checkout: Checkout, run: RunState): Promise<boolean> {
  // Version 1 of /orch recorded no rounds. It kept no base but its baseline, and its result names the files.
  const { base, files } = keptRounds(run).at(-1) ?? { base: ASSIGNMENT.in(run)?.tree, files: run.result?.files };
  if (!base || !files?.length || !(await hasTree(checkout.top, base))) return false;
  const edits = await editsIn(checkout, { from: base, to: await snapshot(checkout), ignoring: [] });
  return !edits.some(({ path }) => files.includes(fromDirectory(checkout, path)));
}
