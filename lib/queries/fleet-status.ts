import type { Project } from '../base/project.ts';
import { pendingPermissions } from '../fleet/job/permissions.ts';
import { isLive, isUnfinished } from '../fleet/job/records.ts';
import { reconciledTickets } from '../fleet/merge-queue/reconcile.ts';
import { unacceptedTickets } from '../fleet/merge-queue/report.ts';
import { readyTickets, reasonsNotTaken } from '../fleet/scheduler/selection.ts';
import { openStore, type StoreOptions } from '../tickets/store.ts';
import { isDone } from '../tickets/ticket.ts';
import { fleetOverview } from './fleet.ts';
import { waitingQuestions } from './questions.ts';

export type FleetStatus = Awaited<ReturnType<typeof fleetStatus>>;

/** The fleet at a glance: what it is doing, what it could start, and what waits for a person. */
export async function fleetStatus(project: Project, options: StoreOptions) {
  const store = openStore(project, options);
  const [{ enabled, shutdown, fleets, jobs: everyJob }, landed] = await Promise.all([
    fleetOverview(project),
    unacceptedTickets(project, store),
  ]);
  const jobs = everyJob.filter((job) => job.project === store.name);
  const idsOf = (which: typeof isLive) => new Set(jobs.filter(which).map(({ ticket_id }) => ticket_id));
  const tickets = await reconciledTickets(project, store);
  const questions = waitingQuestions(project).filter(({ workflow }) => workflow === 'job' || workflow === 'auto');
  const isWaiting = (id: string) => questions.some(({ subject }) => subject === id);
  const open = tickets.filter((ticket) => !ticket.archived && !isDone(ticket) && !isWaiting(ticket.id));
  const ready = readyTickets(tickets, {}, { live: idsOf(isLive), unfinished: idsOf(isUnfinished) });
  const explained = tickets.flatMap(({ id, blocked }) => (blocked || isWaiting(id) ? id : []));
  return {
    enabled,
    shutdown,
    fleets,
    running: [...idsOf(isLive)],
    ready: ready.map(({ id }) => id).filter((id) => !isWaiting(id)),
    blocked: open.flatMap(({ id, blocked, blocker }) => (blocked ? { id, blocker } : [])),
    /** Why the other open tickets wait, when nothing is ready or running. */
    reasons: ready.length || jobs.some(isLive) ? [] : reasonsNotTaken(tickets, {}, explained),
    landed,
    permissions: pendingPermissions(store.root),
    questions,
  };
}
