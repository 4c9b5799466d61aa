import { posix } from 'node:path';
import type { Project } from '../../base/project.ts';
import { checkCommands } from '../../evidence/checks.ts';
import { type FileChange, fileChanges, type TreeRange } from '../../repo/diff.ts';
import { type Checkout, git, openCheckout, revision } from '../../repo/git.ts';
import { type Spend, sumUsage } from '../../runs/spend.ts';
import { openStore, type TicketStore } from '../../tickets/store.ts';
import { readActuals } from '../job/actuals.ts';
import { reportOn } from '../job/report-comment.ts';
import { INTEGRATION_BRANCH, openRepository } from '../repository.ts';
import { trailerIn } from './commit-message.ts';
import { integrationTip } from './integration.ts';
import { currentBranch, describeTaken, unacceptedWork } from './unaccepted.ts';

export interface LandedTicket extends Spend {
  id: string;
  project: string;
  subject: string;
  commit: string;
  score: number | null;
  verified: boolean;
  /** The work did not pass, and landed on a person's word. */
  acceptedByPerson: boolean;
  /** The evidence level. It is null for work that an older release landed. */
  evidence: string | null;
  /** The job's hand-over, in Markdown. */
  report: string | null;
}

/** What stands behind a landed ticket, for the "checks" column of a table. */
export function assuranceOf({ verified, acceptedByPerson }: LandedTicket): string {
  return acceptedByPerson ? 'accepted by a person' : verified ? 'green' : 'unverified';
}

/** What the integration branch holds that the user's branch does not. */
export interface IntegrationReport extends Spend {
  branch: string;
  /** The user's branch. It is null on a detached HEAD. */
  target: string | null;
  /** Null before the fleet's first start. */
  tip: string | null;
  /** The branch also holds what the user has taken or rewritten, so it must not be merged as it is. */
  isStale: boolean;
  /** The commits that the user has not taken, with any that a person made on the branch. */
  commits: string[];
  /** What is left out because the user has taken it. */
  notes: string[];
  /** Oldest first. */
  tickets: LandedTicket[];
  /** From the top of the repository. */
  files: string[];
  insertions: number;
  deletions: number;
  checks: string[];
}

/** Read from the commits and the tickets, so a teammate who has both gets the same. */
export async function integrationReport(project: Project, ticketProject?: string): Promise<IntegrationReport> {
  const repository = await openRepository(project);
  const { checkout } = repository;
  const tip = (await integrationTip(repository)) ?? null;
  const work = tip ? await unacceptedWork(checkout, tip) : undefined;
  const { pending: commits = [], taken = [], isStale = false } = work ?? {};
  const span = { tip, isStale, commits: commits.map(({ commit }) => commit) };
  const changes: FileChange[] = [];
  for (const range of await rangesOf(checkout, span)) changes.push(...(await fileChanges(checkout, range)));
  const tickets = commits.flatMap(({ commit, message }): LandedTicket | [] => {
    const [id, score] = [trailerIn(message, 'Ticket'), trailerIn(message, 'Score')];
    if (!id) return [];
    const store = openStore(project, { name: trailerIn(message, 'Project') ?? ticketProject });
    const ticket = store.find(id);
    return {
      id,
      project: store.name,
      subject: message.split('\n', 1).join(),
      commit,
      score: score ? Number(score) : null,
      verified: trailerIn(message, 'Verified') === 'yes',
      acceptedByPerson: trailerIn(message, 'Accepted') !== undefined,
      evidence: trailerIn(message, 'Evidence') ?? null,
      report: (ticket && reportOn(ticket)) ?? null,
      ...(readActuals(ticket?.comments ?? []) ?? { costUsd: 0, tokens: 0, unreported: true }),
    };
  });
  return {
    branch: INTEGRATION_BRANCH,
    target: (await currentBranch(checkout.top)) || null,
    ...span,
    notes: describeTaken(taken),
    tickets,
    files: [...new Set(changes.map(({ path }) => posix.join(checkout.prefix, path)))],
    insertions: changes.reduce((sum, { additions }) => sum + additions, 0),
    deletions: changes.reduce((sum, { deletions }) => sum + deletions, 0),
    checks: checkCommands(project),
    ...sumUsage(tickets),
  };
}

/** The ids of the store's tickets whose work has landed, and is not yet in the user's branch. */
export async function unacceptedTickets({ root }: Project, { name }: TicketStore): Promise<string[]> {
  const [tip, head] = await Promise.all([revision(root, INTEGRATION_BRANCH), revision(root, 'HEAD')]);
  return (tip && head ? (await unacceptedWork(await openCheckout(root), tip)).pending : []).flatMap(({ message }) =>
    (trailerIn(message, 'Project') ?? name) === name ? (trailerIn(message, 'Ticket') ?? []) : [],
  );
}

/** The changes that accepting would bring: the whole branch at once, or each commit where the branch is stale. */
export async function rangesOf(
  { top }: Checkout,
  { tip, isStale, commits }: Pick<IntegrationReport, 'tip' | 'isStale' | 'commits'>,
): Promise<TreeRange[]> {
  if (isStale) return commits.map((commit) => ({ from: `${commit}^`, to: commit, ignoring: [] }));
  return tip ? [{ from: await git(top, ['merge-base', 'HEAD', tip]), to: tip, ignoring: [] }] : [];
}
