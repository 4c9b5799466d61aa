import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { listFolder, readText } from '../../base/files.ts';
import { isHeld, type Release, tryAcquire, withLock } from '../../base/lock.ts';
import type { JobSummary, Question } from '../../runs/events.ts';
import type { SpendFields } from '../../runs/spend.ts';
import { fleetFiles } from '../repository.ts';

/** `COMPLETED`: passed, and in the merge queue. `INTERRUPTED`: its process was killed. `WAITING`: for an answer. */
export type JobState = 'RUNNING' | 'COMPLETED' | 'MERGED' | 'FAILED' | 'STOPPED' | 'INTERRUPTED' | 'WAITING';

/** A ticket's latest job, as every process sees it. Spelled as the `fleet_*` tools spell it. */
export interface JobRecord extends SpendFields, Pick<JobSummary, 'title' | 'score' | 'verified' | 'commit' | 'detail'> {
  ticket_id: string;
  project: string;
  state: JobState;
  stage: string | null;
  phase: string;
  run_id: string;
  fleet_run_id: string;
  branch: string;
  worktree: string;
  updated_at: string;
  /** The commit that its work was moved onto since it ran. Its journal does not fit its branch then. */
  rebased_onto?: string;
  /** Who has it, or had it last, in a fleet on Temporal. */
  worker?: string;
  session_id?: string;
  /** The agent's latest text, tool call or request. */
  activity?: string;
  /** Its last few tool calls. */
  tools?: string[];
  /** What a waiting job asks. */
  questions?: Question[];
}

/** The right to work on one ticket, across processes. It ends with the process that holds it. */
export function reserveTicket(home: string, project: string, ticketId: string): Release | undefined {
  return tryAcquire(`${recordPath(home, project, ticketId)}.lock`);
}

/** Does `work` while no job can start on the ticket, once the job that is ending has let go of it. */
export function withTicketReserved<T>(home: string, job: JobRecord, work: () => Promise<T>): Promise<T> {
  return withLock(`${recordPath(home, job.project, job.ticket_id)}.lock`, work);
}

export function readJobRecord(home: string, project: string, ticketId: string): JobRecord | undefined {
  const path = recordPath(home, project, ticketId);
  const text = readText(path);
  if (!text) return undefined;
  const record: JobRecord = JSON.parse(text);
  return isLive(record) && !isHeld(`${path}.lock`) ? { ...record, state: 'INTERRUPTED' } : record;
}

export function listJobRecords(home: string): JobRecord[] {
  const { jobs } = fleetFiles(home);
  return listFolder(jobs).flatMap((project) =>
    listFolder(join(jobs, project)).flatMap(
      (file) => (file.endsWith('.json') && readJobRecord(home, project, file.slice(0, -5))) || [],
    ),
  );
}

export function writeJobRecord(home: string, record: JobRecord): void {
  const path = recordPath(home, record.project, record.ticket_id);
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, JSON.stringify({ ...record, updated_at: new Date().toISOString() }), { fsync: false });
}

export function isLive({ state }: JobRecord): boolean {
  return state === 'RUNNING' || state === 'COMPLETED';
}

/** Whether the job has a journal to go on from. */
export function isUnfinished({ state }: JobRecord): boolean {
  return state === 'STOPPED' || state === 'INTERRUPTED' || state === 'WAITING';
}

export function recordPath(home: string, project: string, ticketId: string): string {
  return join(fleetFiles(home).jobs, project, `${ticketId}.json`);
}
