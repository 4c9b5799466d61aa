import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { listed } from '../../base/text.ts';
import { fromDirectory } from '../../repo/diff.ts';
import { type Checkout, hasTree, openCheckout } from '../../repo/git.ts';
import { releaseTrees } from '../../repo/held-trees.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { editsIn } from '../../repo/tree-edits.ts';
import { recordDecisions } from '../../runs/decisions.ts';
import type { Issue } from '../../runs/events.ts';
import type { RunState } from '../../runs/state.ts';
import { bookkeepingFolders } from '../bookkeeping.ts';
import { lockTree } from '../launch.ts';
import { saveCodeChanges } from '../undo/code-changes.ts';
import { ASSIGNMENT, WORK } from './records.ts';
import { syncTicket } from './ticket.ts';
import { isSettled, latestTries, openIssuesOf } from './unfinished.ts';

/** Work that a person took as it was. No check or review stands behind it. */
export interface Accepted {
  outcome: 'accepted';
  verified: false;
  /** The run that fell short. */
  runId: string;
  /** The task's path, or the ticket's id. */
  subject: string;
  score: number | null;
  files: string[];
  /** What was still wrong. */
  issues: Issue[];
  /** The commit that a ticket's work landed as, on the integration branch. */
  commit?: string;
  notes: string[];
}

/** The last /orch on each task whose work waits for a person's decision. */
export function acceptableRuns(root: string): RunState[] {
  return latestTries(root).filter((run) => !isSettled(root, run) && WORK.all(run).length > 0);
}

/** Records that a person takes the work of `run` as it now is in the working tree. */
export async function acceptWork(project: Project, run: RunState): Promise<Accepted> {
  const release = lockTree(project);
  try {
    const checkout = await openCheckout(project.root);
    const tree = await snapshot(checkout);
    const { files, notes } = await compare(project, checkout, run, tree);
    await saveCodeChanges(project, run);
    await recordDecisions(project.root, run.id, { accepted: { at: new Date().toISOString(), tree } });
    await releaseTrees(checkout, ASSIGNMENT.all(run).at(-1)?.holder ?? run.id);
    notes.push(...(await syncTicket(project, run.start.subject, true)));
    const score = run.result?.score ?? null;
    return {
      outcome: 'accepted',
      verified: false,
      runId: run.id,
      subject: run.start.subject,
      score,
      files,
      issues: openIssuesOf(run),
      notes,
    };
  } finally {
    release();
  }
}

/** The files of the run's work, and how `now` differs from the tree that fell short. Refuses work that is not there. */
async function compare(
  project: Project,
  checkout: Checkout,
  run: RunState,
  now: string,
): Promise<Pick<Accepted, 'files' | 'notes'>> {
  const work = WORK.all(run).at(-1);
  // Version 1 of /orch kept no base but its baseline.
  const base = work?.base ?? ASSIGNMENT.all(run).at(-1)?.tree;
  const left = work?.isCoding ? now : work?.tree;
  const again = `\`lemnos orch ${run.start.subject}\``;
  if (!base || !left || !(await hasTree(checkout.top, base)) || !(await hasTree(checkout.top, left)))
    throw new UsageError(
      'trees-gone',
      `git no longer has the snapshots of run ${run.id}, so its work cannot be identified. Run ${again} again.`,
    );

  const between = async (from: string, to: string) =>
    (await editsIn(checkout, { from, to, ignoring: bookkeepingFolders(project) })).map(({ path }) =>
      fromDirectory(checkout, path),
    );
  const [made, present, since] = await Promise.all([between(base, left), between(base, now), between(left, now)]);
  if (made.length === 0)
    throw new UsageError('nothing-to-accept', `Run ${run.id} left no changes to accept. Run ${again} again.`);
  const files = made.filter((file) => present.includes(file));
  if (files.length === 0)
    throw new UsageError(
      'work-gone',
      `The work on ${listed(made)} is gone from the working tree. Bring it back, as with \`git stash pop\`, or run ${again} again.`,
    );
  const edited = `The tree is no longer the one that fell short: ${listed(since)} changed after the run, and nothing has checked that.`;
  const cutShort = 'The run was killed in a turn, so nothing has checked its last changes.';
  return { files, notes: [...(since.length ? [edited] : []), ...(work?.isCoding ? [cutShort] : [])] };
}
