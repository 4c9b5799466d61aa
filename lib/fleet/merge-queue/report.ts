import { posix } from 'node:path';
import type { Project } from '../../base/project.ts';
import { checkCommands } from '../../evidence/checks.ts';
import { type FileChange, fileChanges } from '../../repo/diff.ts';
import { type Checkout, git, revision } from '../../repo/git.ts';
import { type Spend, sumUsage } from '../../runs/spend.ts';
import { openStore, type TicketStore } from '../../tickets/store.ts';
import { readActuals } from '../job/actuals.ts';
import { reportOn } from '../job/report-comment.ts';
import { INTEGRATION_BRANCH, openRepository } from '../repository.ts';
import { trailerIn } from './commit-message.ts';
import { integrationTip, unacceptedCommits } from './integration.ts';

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
  /** Null before the fleet's first start. */
  tip: string | null;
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
  const [commits, changes] = tip
    ? await Promise.all([unacceptedCommits(checkout.top, tip), changesIn(checkout, tip)])
    : [[], []];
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
    tip,
    tickets,
    files: changes.map(({ path }) => posix.join(checkout.prefix, path)),
    insertions: changes.reduce((sum, { additions }) => sum + additions, 0),
    deletions: changes.reduce((sum, { deletions }) => sum + deletions, 0),
    checks: checkCommands(project),
    ...sumUsage(tickets),
  };
}

/** The ids of the store's tickets whose work has landed, and is not yet in the user's branch. */
export async function unacceptedTickets({ root }: Project, { name }: TicketStore): Promise<string[]> {
  const [tip, head] = await Promise.all([revision(root, INTEGRATION_BRANCH), revision(root, 'HEAD')]);
  return (tip && head ? await unacceptedCommits(root, tip) : []).flatMap(({ message }) =>
    (trailerIn(message, 'Project') ?? name) === name ? (trailerIn(message, 'Ticket') ?? []) : [],
  );
}

async function changesIn(checkout: Checkout, tip: string): Promise<FileChange[]> {
  return fileChanges(checkout, { from: await git(checkout.top, ['merge-base', 'HEAD', tip]), to: tip, ignoring: [] });
}
