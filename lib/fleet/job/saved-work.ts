// What a job's journal knows of its work: the tree that passed, and the tree to put back in a lost worktree.
import type { TreeRange } from '../../repo/diff.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import type { RunState } from '../../runs/state.ts';
import { bookkeepingFolders } from '../../workflows/bookkeeping.ts';
import { ASSIGNMENT, WORK } from '../../workflows/orch/records.ts';
import type { Job } from './job.ts';
import { CODE_VERDICT } from './keys.ts';
import type { WorkspaceOptions } from './workspace.ts';

/** The tree that the job had last seen when its worktree was last committed to its branch. */
const SEEN_WHEN_SAVED = new Key<string | undefined>('seen-when-saved');

/** The change that passed the code gate, without the paths that its reviewer was not shown. */
export function reviewedChange({ state, project }: Run, { base }: Job): TreeRange {
  const ignoring = [...bookkeepingFolders(project), ...hiddenFromReview(state)];
  return { from: base, to: CODE_VERDICT.in(state)?.tree ?? base, ignoring };
}

/** Records that the job's branch holds all of its work. */
export function recordSaved(run: Run): void {
  run.record(SEEN_WHEN_SAVED, lastSeen(run.state));
}

/** The work that the job's branch lacks, as after a kill. */
export function unsavedWork(state: RunState): WorkspaceOptions['restore'] {
  const tree = lastSeen(state);
  return tree && tree !== SEEN_WHEN_SAVED.in(state) ? { tree, ignoring: hiddenFromReview(state) } : undefined;
}

function lastSeen(state: RunState): string | undefined {
  return WORK.all(state).at(-1)?.tree;
}

function hiddenFromReview(state: RunState): string[] {
  return ASSIGNMENT.all(state).at(-1)?.ignoring ?? [];
}
