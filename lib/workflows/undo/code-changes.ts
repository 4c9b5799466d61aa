// What the coder and the checks of a run did to the working tree, read from the snapshots in its journal.
import { join } from 'node:path';
import { printStack } from '../../base/debug.ts';
import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { listed } from '../../base/text.ts';
import { fromDirectory } from '../../repo/diff.ts';
import { type Checkout, hasTree, openCheckout } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { changedAfterKill } from '../../runs/heartbeat.ts';
import { listRuns } from '../../runs/history.ts';
import { readEvents } from '../../runs/journal.ts';
import type { RunState } from '../../runs/state.ts';
import { bookkeepingFolders } from '../bookkeeping.ts';
import { ASSIGNMENT, BASELINE, WORK, type Work } from '../orch/records.ts';
import { type TreeChanges, treeChanges } from './tree-changes.ts';
import { SavedRecord } from './versions.ts';

type Snapshot = Pick<Work, 'tree'> & Partial<Work>;

/** A stretch of the run in which it changed the tree. `to` is absent for a turn that a kill cut short. */
interface Step {
  by: 'coder' | 'checks';
  from: string;
  to?: string;
}

export function hasCodeChanges(root: string, run: RunState): boolean {
  return stepsOf(root, run).length > 0;
}

/** The run's changes, oldest first. The first call saves them in its folder, where they no longer depend on git. */
export async function codeChanges(project: Project, run: RunState): Promise<TreeChanges> {
  const steps = stepsOf(project.root, run);
  if (steps.length === 0) return { changes: [], notes: [] };
  const record = new SavedRecord<TreeChanges & { steps: string }>(project.root, run.id, 'changes');
  const saved = record.read();
  if (saved?.steps === JSON.stringify(steps)) return saved;

  const checkout = await openCheckout(project.root);
  const parts: TreeChanges[] = [];
  for (const step of steps) parts.push(await changesIn(project, checkout, run, step));
  const whole = { changes: parts.flatMap(({ changes }) => changes), notes: parts.flatMap(({ notes }) => notes) };
  await record.write({ ...whole, steps: JSON.stringify(steps) });
  return whole;
}

/** Saves the run's changes before its snapshots are released. A failure here must not cost a run its result. */
export async function saveCodeChanges(project: Project, run: RunState): Promise<void> {
  await codeChanges(project, run).catch(printStack);
}

function stepsOf(root: string, run: RunState): Step[] {
  if (!ASSIGNMENT.all(run).length && !BASELINE.all(run).length) return [];
  return seriesOf(root, run).flatMap(stepsBetween);
}

function stepsBetween(snapshots: Snapshot[]): Step[] {
  return snapshots.flatMap(({ tree: from, isCoding, outsideEdits }, index): Step | [] => {
    const next = snapshots[index + 1];
    if (next?.tree === from) return [];
    if (isCoding) return { by: 'coder', from, to: next?.tree };
    return next && next.outsideEdits === outsideEdits ? { by: 'checks', from, to: next.tree } : [];
  });
}

/** The snapshots of each part of the run. What changed between two parts is the user's. */
function seriesOf(root: string, run: RunState): Snapshot[][] {
  const series: Snapshot[][] = [[]];
  for (const event of readEvents(root, run.id).events) {
    const work = WORK.of(event);
    if (work) series.at(-1)?.push(work);
    else if (BASELINE.of(event) ?? ASSIGNMENT.of(event)) series.push([]);
  }
  return run.format > 1 ? series : [snapshotsOfVersion1(root, run, series.flat())];
}

function snapshotsOfVersion1(root: string, run: RunState, recorded: Snapshot[]): Snapshot[] {
  // Version 1 of /orch recorded only the tree, and only after each of the coder's turns.
  const [old, upgraded] = [recorded.filter(({ base }) => !base), recorded.filter(({ base }) => base)];
  const begun = new Set(run.turns.flatMap(({ step, key }) => (step === 'implement' || step === 'fix' ? key : []))).size;
  const start = old.length || !upgraded.length ? startOfVersion1(root, run) : undefined;
  const trees = [...(start ? [start] : []), ...old.map(({ tree }) => tree)];
  return [...trees.map((tree, turnsBefore) => ({ tree, isCoding: turnsBefore < begun })), ...upgraded];
}

/** Version 1 took no snapshot of its own when it went on from an earlier run, so that run's last one serves. */
function startOfVersion1(root: string, run: RunState): string | undefined {
  const own = BASELINE.in(run);
  if (own) return own.tree;
  const earlier = listRuns(root, run.start.workflow).filter(
    ({ start, startedAt }) => start.subject === run.start.subject && startedAt < run.startedAt,
  );
  return (earlier.flatMap((each) => WORK.all(each).at(-1) ?? [])[0] ?? ASSIGNMENT.in(run))?.tree;
}

async function changesIn(
  project: Project,
  checkout: Checkout,
  run: RunState,
  { by, from, to }: Step,
): Promise<TreeChanges> {
  for (const tree of [from, to]) {
    if (tree && !(await hasTree(checkout.top, tree)))
      throw new UsageError(
        'trees-gone',
        `git no longer has the snapshots of run ${run.id}, so it cannot be undone. Take its changes back by hand.`,
      );
  }
  const range = { from, to: to ?? (await snapshot(checkout)), ignoring: bookkeepingFolders(project) };
  // A file that appears while the checks run is no part of the work.
  if (to) return treeChanges(checkout, range, ({ isNew }) => by === 'coder' || !isNew);

  const isLater = changedAfterKill(project.root, run);
  const later: string[] = [];
  const { changes, notes } = await treeChanges(checkout, range, ({ path }) => {
    const isCoders = !isLater(join(checkout.top, path));
    if (!isCoders) later.push(fromDirectory(checkout, path));
    return isCoders;
  });
  const doubt = `The run was cut short in a turn. What has changed since then is left as it is: ${listed(later)}.`;
  return { changes, notes: later.length ? [...notes, doubt] : notes };
}
