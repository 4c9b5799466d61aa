import { rm } from 'node:fs/promises';
import { UsageError } from '../base/errors.ts';
import { ensureIgnoredFolder, readText, writeAtomic } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import { revision } from '../repo/git.ts';
import { removeWorktree } from '../repo/worktrees.ts';
import { isRunning as isRunAlive, readRun, runIds, stopRun } from '../runs/history.ts';
import { runsFolder } from '../runs/journal.ts';
import type { RunState } from '../runs/state.ts';
import { log, unblock, update } from '../tickets/changes.ts';
import { lookupIn, openDependencies } from '../tickets/dependencies.ts';
import { moveBack } from '../tickets/moves.ts';
import { isStage, isVerification } from '../tickets/stages.ts';
import { openStore, type TicketStore } from '../tickets/store.ts';
import { isDone, isRunning, type Ticket } from '../tickets/ticket.ts';
import type { FleetInput } from './fleet-workflow.ts';
import { isLive, isUnfinished, listJobRecords, readJobRecord, recordPath, reserveTicket } from './job-records.ts';
import { branchOf, FLEET, fleetFiles, homeOf, type Site, worktreeOf } from './site.ts';
import { stopOrphans } from './temporal/orphans.ts';
import { backlogOf, handBack } from './ticket-keeper.ts';

/** The fleets at work on a project, in any process. */
export function runningFleets({ root }: Project): RunState[] {
  const ids = [...runIds(root, 'fleet'), ...runIds(root, 'auto')];
  return ids.flatMap((id) => (isRunAlive(root, id) && readRun(root, id)) || []);
}

export function requireEnabled({ config }: Project): void {
  if (!config.fleet.enabled) {
    throw new UsageError(
      'fleet-off',
      'The fleet spends money unattended, so it is off. Switch it on with `lemnos fleet enable`.',
    );
  }
}

export function requireNoShutdown(project: Project): void {
  const reason = readText(fleetFiles(homeOf(project)).maintenance);
  if (reason !== undefined) {
    throw new UsageError(
      'fleet-shut-down',
      `The fleet is shut down (${reason}). Undo that with \`lemnos fleet shutdown --undo\`.`,
    );
  }
}

/** Refuses a ticket that no job could be started on. */
export function requireDispatchable(project: Project, store: TicketStore, ticket: Ticket): void {
  const { id } = ticket;
  const refuse = (cause: string) => new UsageError('not-dispatchable', `${id} ${cause}`);
  const record = readJobRecord(store.root, store.name, id);
  const isDispatched = ({ start }: RunState) =>
    start.subject === id && (start.input as FleetInput).project === store.name;
  if ((record && isLive(record)) || runningFleets(project).some(isDispatched))
    throw refuse('is in flight already. See `lemnos fleet jobs`.');
  if (isDone(ticket) || ticket.archived) throw refuse('is done. Reopen it first.');
  if (ticket.blocked)
    throw refuse(`is blocked: ${ticket.blocker} Clear that with \`lemnos ticket clear-blocked ${id}\`.`);
  if (isRunning(ticket) && ticket.assignee && ticket.assignee !== FLEET)
    throw refuse(`is with ${ticket.assignee}. Have it released first.`);
  if (!ticket.stage && ticket.labels.includes('epic'))
    throw refuse('is an epic. Run its tickets with `lemnos fleet run`.');
  const open = openDependencies(ticket, lookupIn(ticket.depends_on.flatMap((other) => store.find(other) ?? [])));
  if (open.length) throw refuse(`depends on ${open.join(', ')}, which must land first.`);
}

/** Throws a job's work away, and frees its ticket. Returns the commit that the branch was at. */
export async function resetTicket(site: Site, name: string): Promise<{ id: string; discarded: string | undefined }> {
  const { store, checkout } = site;
  const { id } = store.get(name);
  const release = reserveTicket(store.root, store.name, id);
  if (!release)
    throw new UsageError('job-running', `${id} is running. Stop it first with \`lemnos fleet stop ${id}\`.`);
  try {
    const branch = branchOf(site, id);
    const discarded = await revision(checkout.top, branch);
    await removeWorktree(checkout, worktreeOf(site, branch), branch);
    await rm(recordPath(store.root, store.name, id), { force: true });
    const free = (ticket: Ticket) => {
      if (isDone(ticket)) return;
      if (ticket.blocked) unblock(ticket);
      if (discarded && isStage(ticket.stage) && isVerification(ticket.stage))
        moveBack(ticket, 'implementation', 'its work was reset');
      handBack(ticket);
    };
    await store.edit(id, free, { by: FLEET });
    return { id, discarded };
  } finally {
    release();
  }
}

/** Stops every fleet, pauses the tickets that they were on, and refuses new work until it is undone. */
export async function shutDown(project: Project, reason: string, warn: (text: string) => void) {
  const home = homeOf(project);
  ensureIgnoredFolder(runsFolder(home));
  await writeAtomic(fleetFiles(home).maintenance, reason);
  const live = listJobRecords(home).filter(isLive);
  await Promise.all([
    ...runningFleets(project).map(({ id }) => stopRun(project.root, id)),
    ...live.map(({ run_id }) => stopRun(home, run_id)),
    stopOrphans(project, listJobRecords(home), warn),
  ]);

  const after = live.flatMap((job) => readJobRecord(home, job.project, job.ticket_id) ?? []);
  const stopped = after.filter(isUnfinished);
  for (const job of stopped) {
    const pause = (ticket: Ticket) => {
      ticket.status = 'paused';
      log(ticket, `paused: ${reason}`);
    };
    await openStore(project, { name: job.project }).edit(job.ticket_id, pause, { by: FLEET });
  }
  const paused = stopped.map(({ ticket_id }) => ticket_id);
  return {
    maintenance: true,
    checkpointed: paused,
    paused,
    in_flight_residue: after.filter(isLive).map(({ ticket_id }) => ticket_id),
    serve_killed_pid: null,
  };
}

/** Lets the fleet work again, and hands back the tickets that the shutdown paused. */
export async function undoShutdown(project: Project) {
  const home = homeOf(project);
  await rm(fleetFiles(home).maintenance, { force: true });
  const resumed = [];
  for (const job of listJobRecords(home).filter(isUnfinished)) {
    const store = openStore(project, { name: job.project });
    if (store.find(job.ticket_id)?.status !== 'paused') continue;
    await store.edit(job.ticket_id, (ticket) => update(ticket, { status: backlogOf(ticket) }), { by: FLEET });
    resumed.push(job.ticket_id);
  }
  return { maintenance: false, resumed };
}
