// What a person decided about a run after it ended. The run's own result never changes, so accepted work is no pass.
import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { readRaw, writeAtomic } from '../base/files.ts';
import { runFiles } from './journal.ts';

export type Decision = 'accepted' | 'undone';

export interface Decisions {
  /** When the work was accepted, and the git tree that held it then. */
  accepted?: { at: string; tree: string };
  /** The time of each undo. Each takes back the one before it, so the run is undone when their number is odd. */
  undos: string[];
  /** What the last undo has yet to change. It outlives the command only after a kill or a failure. */
  undoing?: 'files' | 'ticket';
}

export function readDecisions(root: string, runId: string): Decisions {
  return { undos: [], ...JSON.parse(readRaw(fileOf(root, runId)) ?? '{}') };
}

export function recordDecisions(root: string, runId: string, decisions: Partial<Decisions>): Promise<void> {
  return writeAtomic(fileOf(root, runId), JSON.stringify({ ...readDecisions(root, runId), ...decisions }));
}

/** Whether a person has accepted the run's work or undone it. Work that is only partly back counts as undone. */
export function decisionOn(root: string, runId: string): Decision | undefined {
  const { accepted, undos, undoing } = readDecisions(root, runId);
  return undos.length % 2 || undoing === 'files' ? 'undone' : accepted && 'accepted';
}

/** Refuses to go on with a run that a person has closed. */
export function requireUndecided(root: string, runId: string): void {
  const decision = decisionOn(root, runId);
  if (decision)
    throw new UsageError('not-resumable', `Run ${runId} was ${decision}, so it cannot go on. Start a new one.`);
}

function fileOf(root: string, runId: string): string {
  return join(runFiles(root, runId).folder, 'decisions.json');
}
