import { listed } from '../../base/text.ts';
import { isAncestor } from '../../repo/commits.ts';
import { revision } from '../../repo/git.ts';
import type { Run } from '../../runs/run.ts';
import { isLive, listJobRecords } from '../job/records.ts';
import { homeOf, INTEGRATION_BRANCH, type Repository } from '../repository.ts';
import { carryOver } from './carry-over.ts';
import {
  type Commit,
  holdingIntegration,
  integrationTip,
  moveIntegration,
  nameOf,
  requireMovable,
  wasLastMovedByFleet,
} from './integration.ts';
import { type LastStart, recordStart } from './last-start.ts';
import { relink } from './relink.ts';
import { currentBranch, describeTaken, unacceptedWork } from './unaccepted.ts';

const LACKS_HEAD = `${INTEGRATION_BRANCH} lacks your latest commits. Accepting its work joins the two.`;

export interface StartingPoint {
  commit: string;
  /** Where the integration branch is now. */
  tip: string | undefined;
  notes: string[];
  /** Present when the branch is forked anew from the user's HEAD. */
  fork?: LastStart;
  /** The work that was copied onto the user's HEAD. */
  carried?: { commits: Commit[]; copies: Map<string, string> };
}

/**
 * Where a fleet starts from: the user's HEAD, with the work that they have not taken. While their history is as the
 * fleet knew it, that work keeps its commits, which a pull request may hold. No branch moves.
 */
export async function startingPoint(repository: Repository): Promise<StartingPoint> {
  const { checkout, project } = repository;
  const { top } = checkout;
  const { head, tip } = await requireMovable(repository);
  const fork = { branch: await currentBranch(top), commit: head, taken: [] };
  if (!tip) return { commit: head, tip, fork, notes: await describeDeletedWork(repository) };
  if (await isAncestor(top, tip, head)) return { commit: head, tip, fork, notes: [] };

  const { pending, taken, foreign, isStale } = await unacceptedWork(checkout, tip);
  const holdsNoWork = pending.length === 0 && (foreign.length === 0 || (await wasLastMovedByFleet(top)));
  // A job that is running would land with the history that it forked from.
  const isInUse = listJobRecords(homeOf(project)).some(isLive);
  if (isInUse || !(holdsNoWork || (isStale && foreign.length === 0)))
    return { commit: tip, tip, notes: (await isAncestor(top, head, tip)) ? [] : [LACKS_HEAD] };

  const anew = { tip, fork: { ...fork, taken: taken.map(({ commit }) => commit) }, notes: describeTaken(taken) };
  if (holdsNoWork) return { ...anew, commit: head };
  const { tip: commit, copies } = await carryOver(repository, pending, head);
  anew.notes.push(`${INTEGRATION_BRANCH} was made anew from your last commit, with ${listed(pending.map(nameOf))}.`);
  return { ...anew, commit, carried: { commits: pending, copies } };
}

/** Moves the integration branch to a starting point whose checks have been tried. */
export async function moveToStart(
  repository: Repository,
  { commit, tip, notes, fork, carried }: StartingPoint,
  run: Pick<Run, 'note' | 'signal'>,
): Promise<void> {
  const move = async (start: LastStart) => {
    // Another fleet may have got there first.
    if ((await integrationTip(repository)) !== tip) return;
    await recordStart(repository.checkout, start);
    if (commit !== tip) await moveIntegration(repository, commit, tip);
    if (carried) await relink(repository, carried.commits, carried.copies);
  };
  if (fork) await holdingIntegration(repository, () => move(fork), run.signal);
  for (const note of notes) run.note(note);
}

/** Names the landed work that the user had not taken when they deleted the integration branch. */
async function describeDeletedWork({ checkout, project }: Repository): Promise<string[]> {
  const landed = listJobRecords(homeOf(project)).filter(({ state, commit }) => state === 'MERGED' && commit);
  const last = landed.toSorted((a, b) => a.updated_at.localeCompare(b.updated_at)).at(-1)?.commit;
  if (!last || !(await revision(checkout.top, `${last}^{commit}`))) return [];
  const { pending } = await unacceptedWork(checkout, last);
  if (pending.length === 0) return [];
  const picks = pending.map(({ commit }) => commit.slice(0, 12)).join(' ');
  return [
    `${INTEGRATION_BRANCH} was deleted with work that your branch lacks: ${listed(pending.map(nameOf))}. To have it: \`git cherry-pick ${picks}\`.`,
  ];
}
