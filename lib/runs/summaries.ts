// What `status` needs to know of every run, kept in one index so that it does not read every journal each time.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { printStack } from '../base/debug.ts';
import { readRaw } from '../base/files.ts';
import { decisionOn } from './decisions.ts';
import type { RunResult, RunStart } from './events.ts';
import { readRunOrWarn, runIds } from './history.ts';
import { JOURNAL_FILE, runsFolder } from './journal.ts';
import { openQuestions } from './questions.ts';
import type { RunState } from './state.ts';

/** The number in the name changes with the shape of an entry. */
const INDEX = '.summaries-1.json';
/** Reading this many journals costs less than writing the index. */
const MAX_UNINDEXED = 20;

export interface RunSummary extends Pick<RunState, 'id' | 'startedAt'> {
  start: Pick<RunStart, 'workflow' | 'subject'>;
  result?: Pick<RunResult, 'outcome' | 'score'>;
  hasTurns: boolean;
  hasOpenQuestions: boolean;
}

interface Entry extends RunSummary {
  /** The journal's size and time when it was read. The entry holds only while they are the same. */
  stamp: string;
}

/** Every run, newest first. A damaged journal is passed to `warn`, and does not hide the others. */
export function listRunSummaries(root: string, warn?: (message: string) => void): RunSummary[] {
  const folder = runsFolder(root);
  const indexed = readIndex(join(folder, INDEX));
  let unindexed = 0;
  const entries = runIds(root).flatMap((id): Entry | [] => {
    const stamp = stampOf(join(folder, id, JOURNAL_FILE));
    const known = indexed.get(id);
    if (known?.stamp === stamp) return known;
    const run = readRunOrWarn(root, id, warn);
    if (!run) return [];
    unindexed++;
    return { ...summaryOf(run), stamp };
  });
  if (unindexed + Math.max(0, indexed.size - entries.length) > MAX_UNINDEXED) writeIndex(join(folder, INDEX), entries);
  return entries.sort((a, b) => Number(a.startedAt < b.startedAt) - Number(a.startedAt > b.startedAt));
}

/** Whether the run took a turn, and was not undone. */
export function standsAsWork(root: string, { id, hasTurns }: RunSummary): boolean {
  return hasTurns && decisionOn(root, id) !== 'undone';
}

function summaryOf(run: RunState): RunSummary {
  const { id, startedAt, start, result, turns } = run;
  return {
    id,
    startedAt,
    start: { workflow: start.workflow, subject: start.subject },
    result: result && { outcome: result.outcome, score: result.score },
    hasTurns: turns.length > 0,
    hasOpenQuestions: openQuestions(run).length > 0,
  };
}

function stampOf(journal: string): string {
  try {
    const { size, mtimeMs } = statSync(journal);
    return `${size} ${mtimeMs}`;
  } catch {
    return 'missing';
  }
}

/** The journals are the truth, so an index that cannot be read or written only costs time. */
function readIndex(path: string): Map<string, Entry> {
  try {
    const entries: Entry[] = JSON.parse(readRaw(path, Number.POSITIVE_INFINITY) ?? '[]');
    return new Map(entries.map((entry) => [entry.id, entry]));
  } catch {
    return new Map();
  }
}

function writeIndex(path: string, entries: Entry[]): void {
  try {
    writeFileAtomic.sync(path, JSON.stringify(entries), { fsync: false });
  } catch (error) {
    printStack(error);
  }
}
