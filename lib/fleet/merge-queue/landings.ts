// Reads from git which tickets have landed. A stash, a checkout or a failed write can make a ticket forget that.
import { type Checkout, revision } from '../../repo/git.ts';
import type { TicketStore } from '../../tickets/store.ts';
import { isDone, type Ticket } from '../../tickets/ticket.ts';
import { readJobRecord } from '../job/records.ts';
import { INTEGRATION_BRANCH } from '../repository.ts';
import { summaryOf, trailerIn } from './commit-message.ts';
import { type Commit, commitsIn } from './integration.ts';
import { readLastStart } from './last-start.ts';

/** How much earlier than its ticket a commit may be dated: git counts in whole seconds. */
const ROUNDING_MS = 1000;

/** The commit of each open ticket whose work has landed without the ticket's knowing, by the ticket's id. */
export async function forgottenLandings(
  checkout: Checkout,
  store: TicketStore,
  tickets: Ticket[],
): Promise<Map<string, Commit>> {
  const open = new Map(tickets.filter((each) => !isDone(each) && !each.archived).map((each) => [each.id, each]));
  const landings = new Map<string, Commit>();
  if (open.size === 0) return landings;
  const since = [...open.values()].reduce((oldest, ticket) => Math.min(oldest, createdAt(ticket)), Date.now());
  for (const commit of await landedCommits(checkout, since)) {
    const ticket = open.get(trailerIn(commit.message, 'Ticket') ?? '');
    if (ticket && isOf(store, ticket, commit) && !knowsOf(ticket, commit)) landings.set(ticket.id, commit);
  }
  return landings;
}

/** Whether a line of a ticket's history records a landing. */
export function isLanding(action: string): boolean {
  return action.startsWith('artifact:git:');
}

/** The tickets' commits in the integration branch and in the user's own, after those that the user took from it. */
async function landedCommits(checkout: Checkout, since: number): Promise<Commit[]> {
  const { top } = checkout;
  const heads = await Promise.all([INTEGRATION_BRANCH, 'HEAD'].map((name) => revision(top, name)));
  const filter = ['--grep=^Lemnos-Ticket: ', `--max-age=${Math.floor(since / 1000)}`];
  const lists = await Promise.all([
    commitsIn(top, readLastStart(checkout)?.taken ?? [], ['--no-walk', '--ignore-missing']),
    commitsIn(
      top,
      heads.flatMap((head) => head ?? []),
      filter,
    ),
  ]);
  return lists.flat();
}

/** An id alone is not enough: it may have been used again, or in another package of the repository. */
function isOf({ root, name }: TicketStore, ticket: Ticket, { message, authoredAt }: Commit): boolean {
  if ((trailerIn(message, 'Project') ?? name) !== name || authoredAt < createdAt(ticket)) return false;
  const job = trailerIn(message, 'Job');
  return (
    message.includes(subjectOf(ticket)) || (job !== undefined && job === readJobRecord(root, name, ticket.id)?.run_id)
  );
}

/** A ticket that recorded its landing, and is open, was reopened on purpose. */
function knowsOf(ticket: Ticket, { message, authoredAt }: Commit): boolean {
  // A squash has a subject and a date of its own, which says nothing of when the work landed.
  const landedAt = message.split('\n', 1).join().endsWith(subjectOf(ticket)) ? authoredAt : 0;
  return ticket.history.some(({ action, ts }) => isLanding(action) && !(Date.parse(ts ?? '') < landedAt));
}

function subjectOf({ id, title }: Ticket): string {
  return `(${id}): ${summaryOf(title)}`;
}

function createdAt({ created_at }: Ticket): number {
  return Math.max(0, Date.parse(created_at ?? '') - ROUNDING_MS) || 0;
}
