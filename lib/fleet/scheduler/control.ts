import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStopwatch } from '../../base/clock.ts';
import { type Advice, adviceToRun, UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { revision } from '../../repo/git.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import { readRun, runIds, runningIds } from '../../runs/history.ts';
import type { RunState } from '../../runs/state.ts';
import { unblock } from '../../tickets/changes.ts';
import { lookupIn, openDependencies } from '../../tickets/dependencies.ts';
import type { TicketStore } from '../../tickets/store.ts';
import { isDone, isRunning, type Ticket } from '../../tickets/ticket.ts';
import { inputOf } from '../../workflows/workflow.ts';
import { autoWorkflow } from '../auto/workflow.ts';
import { holdingTicket } from '../job/idle-job.ts';
import { isLive, type JobRecord, readJobRecord, recordPath } from '../job/records.ts';
import { backToImplementation, handBack } from '../job/ticket-sync.ts';
import { branchOf, FLEET, type FleetRepository, homeOf, worktreeOf } from '../repository.ts';
import { isFleetEnabled } from '../switch.ts';
import { fleetWorkflow } from './workflow.ts';

/** Long enough for a fleet to look at its tickets again, or to finish ending. */
const TAKE_UP_MS = 5000;

export const FLEET_WORKFLOWS = [fleetWorkflow, autoWorkflow];

/** The ids of the fleets' runs, oldest first. */
export function fleetRunIds(root: string): string[] {
  return FLEET_WORKFLOWS.flatMap(({ name }) => runIds(root, name)).sort();
}

/** The ids of the fleets at work that were started in `root`, in any process. */
export function runningFleetIds(root: string): string[] {
  return FLEET_WORKFLOWS.flatMap(({ name }) => runningIds(root, name));
}

/** The fleets at work that were started in `root`, in any process. */
export function runningFleets(root: string): RunState[] {
  return runningFleetIds(root)
    .sort()
    .flatMap((id) => readRun(root, id) ?? []);
}

/**
 * The running fleet that goes on with a job that has just been answered, if there is one. It waits a moment, because a
 * fleet that is running now may be about to end.
 */
export async function fleetTakingUp(project: Project, job: JobRecord): Promise<string | undefined> {
  const elapsed = startStopwatch();
  for (;;) {
    const running = runningFleetIds(project.root);
    const now = readJobRecord(homeOf(project), job.project, job.ticket_id);
    if (now && now.state !== 'STOPPED') return now.fleet_run_id;
    if (running.length === 0 || elapsed() > TAKE_UP_MS) return running.find((id) => id === job.fleet_run_id);
    await sleep(100);
  }
}

export function requireEnabled(project: Project): void {
  if (!isFleetEnabled(project)) {
    throw new UsageError(
      'fleet-off',
      'The fleet spends money unattended, so it is off. Enable it first.',
      adviceToRun('fleet enable'),
    );
  }
}

/** Refuses a ticket that no job could be started on. */
export function requireDispatchable(project: Project, store: TicketStore, ticket: Ticket): void {
  const { id } = ticket;
  const refuse = (cause: string, advice?: Advice) => new UsageError('not-dispatchable', `${id} ${cause}`, advice);
  const record = readJobRecord(store.root, store.name, id);
  const isDispatched = (run: RunState) =>
    run.start.subject === id && inputOf(fleetWorkflow, run)?.project === store.name;
  if ((record && isLive(record)) || runningFleets(project.root).some(isDispatched))
    throw refuse('is in flight already.', { shellAdvice: 'See `lemnos fleet jobs`.' });
  if (isDone(ticket) || ticket.archived) throw refuse('is done. Reopen it first.');
  if (ticket.blocked)
    throw refuse(`is blocked: ${ticket.blocker} Unblock it first.`, adviceToRun(`ticket clear-blocked ${id}`));
  if (isRunning(ticket) && ticket.assignee && ticket.assignee !== FLEET)
    throw refuse(`is with ${ticket.assignee}. Have it released first.`);
  if (!ticket.stage && ticket.labels.includes('epic'))
    throw refuse('is an epic. Run its tickets instead.', adviceToRun('fleet run'));
  const open = openDependencies(ticket, lookupIn(ticket.depends_on.flatMap((other) => store.find(other) ?? [])));
  if (open.length) throw refuse(`depends on ${open.join(', ')}, which must land first.`);
}

/** Throws a job's work away, and frees its ticket. Returns the commit that the branch was at. */
export async function resetTicket(
  repository: FleetRepository,
  name: string,
): Promise<{ id: string; discarded: string | undefined }> {
  const { store, checkout } = repository;
  const { id } = store.get(name);
  return holdingTicket(repository, id, async () => {
    const branch = branchOf(repository, id);
    const discarded = await revision(checkout.top, branch);
    await removeWorktree(checkout, worktreeOf(repository, branch), branch);
    await rm(recordPath(store.root, store.name, id), { force: true });
    const free = (ticket: Ticket) => {
      if (isDone(ticket)) return;
      if (ticket.blocked) unblock(ticket);
      if (discarded) backToImplementation(ticket, 'its work was reset');
      handBack(ticket);
    };
    await store.edit(id, free, { by: FLEET });
    return { id, discarded };
  });
}
