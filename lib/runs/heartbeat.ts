// While a run may write to the working tree, it keeps touching a file. After a kill, that tells its edits from a person's.
import { lstatSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Journal, runFiles } from './journal.ts';
import type { RunState } from './state.ts';

const HEARTBEAT_MS = 500;
/** How long after the last heartbeat an agent of a killed run may still have been writing. */
const DYING_MS = 2000;

/** Call it before the journal says that the run is writing, and what it returns after. It never outlives the run. */
export function startHeartbeat(journal: Journal): () => void {
  function beat() {
    try {
      writeFileSync(journal.files.heartbeat, '');
    } catch {
      // The run's folder has been deleted, and the journal is about to bring it back.
    }
  }
  beat();
  const stop = () => clearInterval(timer);
  const timer = setInterval(() => (journal.isClosed ? stop() : beat()), HEARTBEAT_MS).unref();
  return stop;
}

/** The time by which all that a killed run had started was dead. The first release kept no heartbeat. */
export function endOfHeartbeat(root: string, { id }: RunState): number | undefined {
  const lastBeat = statSync(runFiles(root, id).heartbeat, { throwIfNoEntry: false })?.mtimeMs;
  return lastBeat && lastBeat + DYING_MS;
}

/** Tells whether a file was written or deleted after `run` was killed. In doubt it was, so that it is not taken back. */
export function changedAfterKill(root: string, run: RunState): (file: string) => boolean {
  const turn = run.turns.at(-1);
  const killedAt = endOfHeartbeat(root, run) ?? Date.parse(turn?.endedAt ?? turn?.startedAt ?? run.startedAt);
  return (file) => changedAt(file) > killedAt;
}

/** A deleted file left its time on the nearest folder that remains. */
function changedAt(file: string): number {
  try {
    return lstatSync(file).ctimeMs;
  } catch {
    return changedAt(dirname(file));
  }
}
