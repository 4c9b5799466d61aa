// Compares the integration branch with the user's history, which a squash, an amend or a rebase may have rewritten.
import { listed } from '../../base/text.ts';
import { isAncestor } from '../../repo/commits.ts';
import { type Checkout, git, revision, tryGit } from '../../repo/git.ts';
import { trailerIn } from './commit-message.ts';
import { type Commit, commitsBeyondHead, nameOf } from './integration.ts';
import { readLastStart } from './last-start.ts';
import { takenBy } from './taken.ts';

export interface TakenCommit extends Commit {
  /** The files of the commit that were not taken with it. */
  missing: string[];
  /** The branch that took it, when that is the one where the fleet started and not the current one. */
  branch?: string;
  /** Only the branch's reflog holds it, as after a reset. */
  wasRemoved?: boolean;
}

/** The commits that the integration branch has and HEAD lacks, oldest first. */
export interface Unaccepted {
  /** The work that the user has not taken. */
  pending: Commit[];
  taken: TakenCommit[];
  /** Commits of another branch of the user's, on which the work was built. */
  foreign: Commit[];
  /** A merge of the branch would bring in what the user has taken or rewritten, so only `pending` may be copied. */
  isStale: boolean;
}

export async function unacceptedWork(checkout: Checkout, tip: string): Promise<Unaccepted> {
  const { top } = checkout;
  const commits = await commitsBeyondHead(top, tip);
  if (commits.length === 0) return { pending: [], taken: [], foreign: [], isStale: false };
  const first = commits.findIndex(({ message }) => trailerIn(message, 'Ticket'));
  const inherited = commits.slice(0, first < 0 ? undefined : first);
  const work = commits.slice(inherited.length);

  const found = new Map<string, TakenCommit>();
  const open = (some: Commit[]) => some.filter(({ commit }) => !found.has(commit));
  const search = async (heads: string[], among: Commit[], how: Partial<TakenCommit> = {}) => {
    const taken = await takenBy(top, heads, open(among), tip);
    for (const each of among) {
      const missing = taken.get(each.commit);
      if (missing) found.set(each.commit, { ...each, ...how, missing });
    }
  };
  const start = readLastStart(checkout);
  const branch = await currentBranch(top);
  const home = start?.branch && start.branch !== branch ? await revision(top, `refs/heads/${start.branch}`) : undefined;
  const landedAt = work[0]?.authoredAt ?? 0;
  const former = await formerTips(top, branch);
  await search(['HEAD'], commits);
  await search(former(0), inherited);
  await search(former(landedAt), work, { wasRemoved: true });
  if (start && home)
    await search([home, ...(await formerTips(top, start.branch))(landedAt)], work, { branch: start.branch });

  // What the fleet started on, and the branch of that start no longer has, was rewritten or given up.
  const last = open(inherited).at(-1)?.commit;
  const isGivenUp =
    last && start && (await isAncestor(top, last, start.commit)) && !(home && (await isAncestor(top, last, home)));
  const isStale = found.size > 0 || Boolean(isGivenUp);
  return {
    // A merge that a person made on the branch holds no work of its own.
    pending: open(work).filter(({ isMerge }) => !isStale || !isMerge),
    taken: work.flatMap(({ commit }) => found.get(commit) ?? []),
    foreign: isGivenUp ? [] : open(inherited),
    isStale,
  };
}

/** Tells the user what is left out because they have taken it. */
export function describeTaken(taken: TakenCommit[]): string[] {
  const whole = new Map<string, string[]>();
  const notes = [];
  const removed = taken.filter(({ wasRemoved }) => wasRemoved);
  for (const each of taken.filter(({ wasRemoved }) => !wasRemoved)) {
    const { commit, missing, branch = 'your branch' } = each;
    if (missing.length === 0) whole.set(branch, [...(whole.get(branch) ?? []), nameOf(each)]);
    else
      notes.push(
        `Left out, because ${branch} took ${nameOf(each)} without it: its change to ${listed(missing)}. \`git show ${commit.slice(0, 12)}\` shows it.`,
      );
  }
  if (removed.length) {
    const picks = removed.map(({ commit }) => commit.slice(0, 12)).join(' ');
    notes.push(
      `Left out, because you took it and then removed it from your branch: ${listed(removed.map(nameOf))}. To have it back: \`git cherry-pick ${picks}\`.`,
    );
  }
  return [
    ...[...whole].map(([branch, names]) => `Left out, because ${branch} has taken it already: ${listed(names)}.`),
    ...notes,
  ];
}

/** Empty for a detached HEAD. */
export function currentBranch(top: string): Promise<string> {
  return git(top, ['branch', '--show-current']);
}

/** Returns a function that gives the commits that the branch has been at, and that were made since a time. */
async function formerTips(top: string, branch: string): Promise<(since: number) => string[]> {
  const reflog = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %ct', `refs/heads/${branch}`, '--'];
  const entries = branch ? [...new Set((await tryGit(top, reflog)).stdout.split('\n'))].filter(Boolean) : [];
  const tips = entries.map((entry) => entry.split(' '));
  return (since) => tips.flatMap(([commit = '', seconds]) => (Number(seconds) * 1000 >= since ? commit : []));
}
