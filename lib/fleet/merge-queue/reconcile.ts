// git is the truth about what has landed, and about what work exists. This makes the tickets agree with it.
import { hasCode, messageOf } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { listed } from '../../base/text.ts';
import { isAncestor } from '../../repo/commits.ts';
import { openCheckout, revision } from '../../repo/git.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import { readRun } from '../../runs/history.ts';
import type { Run } from '../../runs/run.ts';
import { addArtifact, update } from '../../tickets/changes.ts';
import { readMove } from '../../tickets/moves.ts';
import { isStage, isVerification } from '../../tickets/stages.ts';
import type { TicketStore } from '../../tickets/store.ts';
import { isDone, type Ticket } from '../../tickets/ticket.ts';
import { inputOf } from '../../workflows/workflow.ts';
import { JOB, RESULT } from '../job/keys.ts';
import { isUnfinished, type JobRecord, readJobRecord, reserveTicket, writeJobRecord } from '../job/records.ts';
import { backToImplementation, isOnRouteOf, TicketSync } from '../job/ticket-sync.ts';
import { branchOf, FLEET, type FleetRepository, worktreeOf } from '../repository.ts';
import { LANDED_NOTE, trailerIn } from './commit-message.ts';
import type { Commit } from './integration.ts';
import { forgottenLandings, isLanding } from './landings.ts';
import { rebaseJob } from './rebase-job.ts';

type Reporter = Pick<Run, 'note' | 'signal'>;

/** Closes the tickets whose work has landed, and makes the others' work fit `tip`. Running jobs are left alone. */
export async function reconcileTickets(repository: FleetRepository, tip: string, run: Reporter): Promise<void> {
  const { store, checkout } = repository;
  const tickets = store.all().filter((ticket) => !isDone(ticket));
  const landings = await forgottenLandings(checkout, store, tickets);
  const closed = [];
  for (const ticket of tickets) {
    const { id } = ticket;
    if (!landings.has(id) && !wasImplemented(ticket) && !readJobRecord(store.root, store.name, id)) continue;
    // Read before the reservation, under which a killed job would look alive.
    const record = readJobRecord(store.root, store.name, id);
    const release = reserveTicket(store.root, store.name, id);
    if (!release) continue;
    try {
      // Another fleet's job may have ended since the tickets were read.
      if (store.get(id).history.length !== ticket.history.length) continue;
      const landing = landings.get(id);
      if (!landing) await reconcileWork(repository, ticket, record, tip, run);
      else if (!(await willFinishItself(repository, ticket, record, landing, tip))) {
        await closeLanded(repository, id, record, landing);
        closed.push(id);
      }
    } finally {
      release();
    }
  }
  if (closed.length) run.note(`Marked as done, because the work had landed already: ${listed(closed)}.`);
}

/** Closes one reserved ticket if its job has landed it, as when a stash reopens it while the fleet runs. */
export async function closeIfLanded(repository: FleetRepository, ticket: Ticket, record: JobRecord): Promise<boolean> {
  const landing = (await forgottenLandings(repository.checkout, repository.store, [ticket])).get(ticket.id);
  if (landing) await closeLanded(repository, ticket.id, record, landing);
  return landing !== undefined;
}

/** All tickets, with the landed ones as done. It writes nothing, so that a look never gets in the way of `git stash pop`. */
export async function reconciledTickets(project: Project, store: TicketStore): Promise<Ticket[]> {
  const tickets = store.all({ archived: true });
  const checkout = tickets.every(isDone) ? undefined : await openCheckout(project.root).catch(() => undefined);
  const landings = checkout && (await forgottenLandings(checkout, store, tickets));
  return tickets.map((ticket) =>
    landings?.has(ticket.id) ? { ...ticket, status: 'done', blocked: false, blocker: null } : ticket,
  );
}

/** A job that was cut short after its landing goes on, finds its commit on the branch, and ends its own run. */
async function willFinishItself(
  { store, checkout }: FleetRepository,
  ticket: Ticket,
  record: JobRecord | undefined,
  { commit, message }: Commit,
  tip: string,
): Promise<boolean> {
  if (!record || !isUnfinished(record) || record.run_id !== trailerIn(message, 'Job')) return false;
  const state = readRun(store.root, record.run_id);
  const spec = inputOf(JOB, state);
  if (!state || !spec || ticket.blocked || ticket.stale || !isOnRouteOf(ticket, spec, state)) return false;
  return isAncestor(checkout.top, commit, tip);
}

async function closeLanded(
  repository: FleetRepository,
  id: string,
  record: JobRecord | undefined,
  { commit, message }: Commit,
): Promise<void> {
  const { store, checkout } = repository;
  const runId = trailerIn(message, 'Job');
  // The journal also has the ticket's moves, its report and its cost.
  const state = runId && record?.run_id === runId ? readRun(store.root, runId) : undefined;
  const spec = inputOf(JOB, state);
  if (state && spec) {
    const { completed = [], report } = RESULT.in(state) ?? {};
    await new TicketSync(repository, spec, state).finish(commit, completed, report);
  } else {
    const close = (ticket: Ticket) => {
      addArtifact(ticket, 'git', commit, LANDED_NOTE);
      update(ticket, { status: 'done' });
    };
    await store.edit(id, close, { by: FLEET });
  }
  if (!record || record.run_id !== runId || record.state === 'MERGED') return;
  writeJobRecord(store.root, { ...record, state: 'MERGED', commit, detail: undefined });
  await removeWorktree(checkout, worktreeOf(repository, record.branch), record.branch);
}

async function reconcileWork(
  repository: FleetRepository,
  ticket: Ticket,
  record: JobRecord | undefined,
  tip: string,
  run: Reporter,
): Promise<void> {
  const { store, checkout } = repository;
  const { id } = ticket;
  if (record) {
    // A worktree that is off its branch blocks its own ticket, and need not stop the fleet.
    const note = await rebaseJob(repository, record, tip, run.signal).catch((error) =>
      hasCode(error, 'head-moved') ? messageOf(error) : Promise.reject(error),
    );
    if (note) run.note(note);
  }
  if (!wasImplemented(ticket) || (record && isUnfinished(record))) return;
  if (await revision(checkout.top, `refs/heads/${branchOf(repository, id)}`)) return;
  await store.edit(id, (draft) => backToImplementation(draft, 'its work is gone'), { by: FLEET });
  run.note(`${id} went back to implementation, because its branch is gone and its work has not landed.`);
}

/** Whether the fleet took the ticket past its implementation, and has not landed it since. */
function wasImplemented({ stage, history }: Ticket): boolean {
  const last = history.findLast(({ action }) => isLanding(action) || readMove(action));
  return isStage(stage) && isVerification(stage) && last?.by === FLEET && !isLanding(last.action);
}
