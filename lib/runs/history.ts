import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStopwatch } from '../base/clock.ts';
import { UsageError } from '../base/errors.ts';
import { ensureIgnoredFolder, listFolder } from '../base/files.ts';
import { isHeld, lockMirror } from '../base/lock.ts';
import type { Outcome, RunStart } from './events.ts';
import { readEvents, replay, runFiles, runsFolder } from './journal.ts';
import type { RunState } from './state.ts';

const STOP_WAIT_MS = 30_000;

/** `interrupted`: killed before it could say how it ended. */
export type RunStatus = Outcome | 'running' | 'interrupted';

/** The ids of runs, oldest first. `workflow` narrows them by name alone, so that no other journal is read. */
export function runIds(root: string, workflow?: string): string[] {
  return idsIn(runsFolder(root), workflow);
}

function idsIn(folder: string, workflow: string | undefined): string[] {
  return listFolder(folder).filter((id) => !id.startsWith('.') && (!workflow || id.includes(`-${workflow}-`)));
}

export function readRun(root: string, id: string): RunState | undefined {
  return replay(id, readEvents(root, id).events);
}

/** Like `readRun`, but a damaged journal is only passed to `warn`. */
export function readRunOrWarn(root: string, id: string, warn?: (message: string) => void): RunState | undefined {
  try {
    return readRun(root, id);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    warn?.(error.message);
    return undefined;
  }
}

/** Reads runs, newest first. A damaged journal does not hide the others. */
export function listRuns(root: string, workflow?: string): RunState[] {
  const runs = runIds(root, workflow).flatMap((id) => readRunOrWarn(root, id) ?? []);
  return runs.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

type Begun = { start: Pick<RunStart, 'workflow' | 'subject'>; startedAt: string };

/** Whether one of `runs` began later, with the same workflow and subject. */
export function isSuperseded({ start, startedAt }: Begun, runs: Begun[]): boolean {
  return runs.some(
    (other) =>
      other.startedAt > startedAt && other.start.workflow === start.workflow && other.start.subject === start.subject,
  );
}

/** A run by its id, or by any part of it that no other id has. */
export function findRun(root: string, name: string): RunState {
  const matches = runIds(root).filter((id) => id.includes(name));
  if (matches.length > 1)
    throw new UsageError('ambiguous-run', `"${name}" could be ${matches.join(', ')}. Give the whole id.`);
  const state = matches[0] && readRun(root, matches[0]);
  if (!state)
    throw new UsageError('unknown-run', `No run is called "${name}".`, { shellAdvice: '`lemnos status` lists them.' });
  return state;
}

export function isRunning(root: string, id: string): boolean {
  return isHeld(runFiles(root, id).lock);
}

/** The runs that are going, in any process, those whose folder has just been deleted included. */
export function runningIds(root: string, workflow?: string): string[] {
  const mirror = lockMirror(runsFolder(root));
  const ids = new Set([...runIds(root, workflow), ...(mirror ? idsIn(mirror, workflow) : [])]);
  return [...ids].filter((id) => isRunning(root, id)).sort();
}

/** The id of the run that `name` means, for `stop`, which must not need the run's journal. */
export function findRunId(root: string, name: string): string {
  const matches = [...new Set([...runIds(root), ...runningIds(root)])].filter((id) => id.includes(name));
  return matches.length === 1 && matches[0] ? matches[0] : findRun(root, name).id;
}

export function statusOf(root: string, { id, result }: RunState): RunStatus {
  if (result) return result.outcome;
  // It may have finished since its journal was read.
  return isRunning(root, id) ? 'running' : (readRun(root, id)?.result?.outcome ?? 'interrupted');
}

/** Asks a run to stop, in whichever process it is, and says whether it had by the end of a short wait. */
export async function stopRun(root: string, id: string): Promise<boolean> {
  const { folder, stop } = runFiles(root, id);
  ensureIgnoredFolder(runsFolder(root));
  mkdirSync(folder, { recursive: true });
  writeFileSync(stop, '');
  return waitForRun(root, id, STOP_WAIT_MS);
}

export interface Stops {
  stopped: string[];
  /** The runs that were asked to stop, and are still going. */
  stopping: string[];
}

export async function stopRuns(root: string, ids: string[]): Promise<Stops> {
  const running = ids.filter((id) => isRunning(root, id));
  const ended = await Promise.all(running.map((id) => stopRun(root, id)));
  return { stopped: running.filter((_, at) => ended[at]), stopping: running.filter((_, at) => !ended[at]) };
}

/** Waits at most `timeoutMs` for a run to end, and says whether it has. */
export async function waitForRun(root: string, id: string, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
  const elapsed = startStopwatch();
  while (isRunning(root, id) && elapsed() < timeoutMs && !signal?.aborted) await sleep(50);
  return !isRunning(root, id);
}
