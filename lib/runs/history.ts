import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../base/errors.ts';
import { listFolder } from '../base/files.ts';
import { isHeld } from '../base/lock.ts';
import type { Outcome } from './events.ts';
import { readEvents, replay, runFiles, runsFolder } from './journal.ts';
import type { RunState } from './state.ts';

const STOP_WAIT_MS = 30_000;

/** `interrupted`: killed before it could say how it ended. */
export type RunStatus = Outcome | 'running' | 'interrupted';

/** Oldest first. `workflow` narrows them by name alone, so that no other journal is read. */
export function runIds(root: string, workflow?: string): string[] {
  return listFolder(runsFolder(root)).filter(
    (id) => !id.startsWith('.') && (!workflow || id.includes(`-${workflow}-`)),
  );
}

export function readRun(root: string, id: string): RunState | undefined {
  return replay(id, readEvents(root, id).events);
}

/** Newest first. A damaged journal is passed to `warn`, and does not hide the others. */
export function listRuns(root: string, workflow?: string, warn: (message: string) => void = () => {}): RunState[] {
  const runs = runIds(root, workflow).flatMap((id) => {
    try {
      return readRun(root, id) ?? [];
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      warn(error.message);
      return [];
    }
  });
  return runs.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

/** A run by its id, or by any part of it that no other id has. */
export function findRun(root: string, name: string): RunState {
  const matches = runIds(root).filter((id) => id.includes(name));
  if (matches.length > 1)
    throw new UsageError('ambiguous-run', `"${name}" could be ${matches.join(', ')}. Give the whole id.`);
  const state = matches[0] && readRun(root, matches[0]);
  if (!state) throw new UsageError('unknown-run', `No run is called "${name}". \`lemnos status\` lists them.`);
  return state;
}

export function isRunning(root: string, id: string): boolean {
  return isHeld(runFiles(root, id).lock);
}

export function statusOf(root: string, { id, result }: RunState): RunStatus {
  if (result) return result.outcome;
  // It may have finished since its journal was read.
  return isRunning(root, id) ? 'running' : (readRun(root, id)?.result?.outcome ?? 'interrupted');
}

/** Asks a run to stop, in whichever process it is, and says whether it had by the end of a short wait. */
export async function stopRun(root: string, id: string): Promise<boolean> {
  writeFileSync(runFiles(root, id).stop, '');
  return waitForRun(root, id, STOP_WAIT_MS);
}

export interface Stops {
  stopped: string[];
  /** Asked to, and still going. */
  stopping: string[];
}

export async function stopRuns(root: string, ids: string[]): Promise<Stops> {
  const running = ids.filter((id) => isRunning(root, id));
  const ended = await Promise.all(running.map((id) => stopRun(root, id)));
  return { stopped: running.filter((_, at) => ended[at]), stopping: running.filter((_, at) => !ended[at]) };
}

/** Waits at most `timeoutMs` for a run to end, and says whether it has. */
export async function waitForRun(root: string, id: string, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  while (isRunning(root, id) && Date.now() < deadline && !signal?.aborted) await sleep(50);
  return !isRunning(root, id);
}
