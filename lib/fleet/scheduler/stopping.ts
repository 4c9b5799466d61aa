import { rm } from 'node:fs/promises';
import { adviceToRun, UsageError } from '../../base/errors.ts';
import { ensureIgnoredFolder, readText, writeAtomic } from '../../base/files.ts';
import type { Project } from '../../base/project.ts';
import { type Stops, stopRuns } from '../../runs/history.ts';
import { runsFolder } from '../../runs/journal.ts';
import { log, update } from '../../tickets/changes.ts';
import { openStore } from '../../tickets/store.ts';
import { backlogStatus, type Ticket } from '../../tickets/ticket.ts';
import { isLive, isUnfinished, type JobRecord, listJobRecords, readJobRecord } from '../job/records.ts';
import { FLEET, fleetFiles, homeOf } from '../repository.ts';
import { runningFleetIds } from './control.ts';
import { stopOrphans } from './orphans.ts';

type Warn = (text: string) => void;

/** Stops every fleet that was started here or in the main checkout, and the jobs of any other. */
export async function stopFleets(project: Project, warn: Warn): Promise<Stops> {
  const home = homeOf(project);
  const roots = [...new Set([project.root, home])];
  const ofFleets = await Promise.all(roots.map((root) => stopRuns(root, runningFleetIds(root))));
  const all = [...ofFleets, await stopJobs(project, listJobRecords(home), warn)];
  return { stopped: all.flatMap(({ stopped }) => stopped), stopping: all.flatMap(({ stopping }) => stopping) };
}

export async function stopJobs(project: Project, jobs: JobRecord[], warn: Warn): Promise<Stops> {
  const { stopped, stopping } = await stopRuns(
    homeOf(project),
    jobs.filter(isLive).map(({ run_id }) => run_id),
  );
  return { stopped: [...stopped, ...(await stopOrphans(project, jobs, warn))], stopping };
}

export function requireNoShutdown(project: Project): void {
  const reason = readText(fleetFiles(homeOf(project)).maintenance);
  if (reason !== undefined) {
    throw new UsageError(
      'fleet-shut-down',
      `The fleet is shut down (${reason}). Allow work again first.`,
      adviceToRun('fleet shutdown --undo'),
    );
  }
}

/** Stops every fleet, pauses the tickets that they were on, and refuses new work until it is undone. */
export async function shutDown(project: Project, reason: string, warn: Warn) {
  const home = homeOf(project);
  ensureIgnoredFolder(runsFolder(home));
  await writeAtomic(fleetFiles(home).maintenance, reason);
  const live = listJobRecords(home).filter(isLive);
  await stopFleets(project, warn);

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
    await store.edit(job.ticket_id, (ticket) => update(ticket, { status: backlogStatus(ticket) }), { by: FLEET });
    resumed.push(job.ticket_id);
  }
  return { maintenance: false, resumed };
}
