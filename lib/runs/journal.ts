import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { requireRoom } from '../base/disk.ts';
import { hasCode, LemnosError, UsageError } from '../base/errors.ts';
import { ensureIgnoredFolder } from '../base/files.ts';
import { acquire, type Release, tryAcquire } from '../base/lock.ts';
import { RUNS_FOLDER } from '../base/project.ts';
import { JOURNAL_VERSION, type NewEvent, type RunEvent, type RunStart } from './events.ts';
import { JournalFile } from './journal-file.ts';
import { RunState } from './state.ts';
import { upgradeEvent } from './upgrade.ts';

export const JOURNAL_FILE = 'journal.jsonl';

/** Longer than anyone holds the lock just to see whether the run is alive. */
const LOCK_WAIT_MS = 500;
const DELETION_POLL_MS = 500;
const RESTORED_NOTE =
  "The run's folder was deleted while it ran, as `git clean -x` does. Its journal is restored, without the earlier prompts.";

/** Holds every run, and the locks that go with them. git ignores it. */
export function runsFolder(root: string): string {
  return join(root, RUNS_FOLDER);
}

/** A lock of the whole project, such as the one on numbering. */
export function projectLock(root: string, name: string): string {
  return join(ensureIgnoredFolder(runsFolder(root)), `.${name}.lock`);
}

export function runFiles(root: string, id: string) {
  const folder = join(runsFolder(root), id);
  return {
    folder,
    journal: join(folder, JOURNAL_FILE),
    /** Held by the process that runs it, and so the proof that it is alive. */
    lock: join(folder, 'lock'),
    /** Its presence asks the run to stop. */
    stop: join(folder, 'stop'),
    /** Touched while an agent writes, so that edits made after a kill can be told from the agent's. */
    heartbeat: join(folder, 'heartbeat'),
    report: join(folder, 'report.md'),
    prompt: (turn: number) => join(folder, `prompt-${turn}.md`),
  };
}

export function newRunId(workflow: string): string {
  const time = new Date()
    .toISOString()
    .replace(/[-:]|\..*/g, '')
    .replace('T', '-');
  return `${time}-${workflow}-${randomBytes(3).toString('hex')}`;
}

/** The whole lines of a journal. A torn last line was never acted on, so it is left out. */
export function readEvents(root: string, id: string): { events: RunEvent[]; bytes: number } {
  const { journal } = runFiles(root, id);
  let content = Buffer.alloc(0);
  try {
    content = readFileSync(journal);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
  }
  const bytes = content.lastIndexOf('\n') + 1;
  const lines = content.toString('utf8', 0, bytes).split('\n').slice(0, -1);
  const events = lines.map((line, index): RunEvent => {
    try {
      return JSON.parse(line);
    } catch {
      throw new UsageError(
        'bad-journal',
        `Line ${index + 1} of ${journal} is damaged. Delete that line, or start the run anew.`,
      );
    }
  });
  return { events, bytes };
}

/** Undefined for a run that was killed before its first line. */
export function replay(id: string, [first, ...rest]: RunEvent[]): RunState | undefined {
  if (first?.type !== 'started') return undefined;
  if (first.version > JOURNAL_VERSION) {
    throw new UsageError('newer-journal', `Run ${id} was written by a newer Lemnos. Upgrade to open it.`);
  }
  const state = new RunState(id, first);
  for (const event of rest) state.apply(first.version === 1 ? upgradeEvent(event) : event);
  return state;
}

/** The append-only record of one run, open in the one process that may add to it. */
export class Journal {
  readonly state: RunState;
  readonly files: ReturnType<typeof runFiles>;
  readonly #root: string;
  readonly #file: JournalFile;
  readonly #deletionPoll: NodeJS.Timeout;
  readonly #listeners: ((event: RunEvent) => void)[] = [];
  #release: Release;
  #isClosed = false;

  /** Opens the run `id`, or begins it with `start` if it has no journal yet. */
  static async open(root: string, id: string, start: RunStart): Promise<Journal> {
    const files = runFiles(root, id);
    ensureIgnoredFolder(runsFolder(root));
    mkdirSync(files.folder, { recursive: true });
    const release = await acquire(files.lock, LOCK_WAIT_MS);
    if (!release) throw new UsageError('run-active', `Run ${id} is still going. Wait for it, or stop it first.`);
    try {
      const { events, bytes } = readEvents(root, id);
      const earlier = replay(id, events);
      if (earlier) rmSync(files.stop, { force: true });
      const state = earlier ?? new RunState(id, { ...start, version: JOURNAL_VERSION, at: new Date().toISOString() });
      const journal = new Journal(root, state, bytes, release);
      journal.append(
        earlier
          ? { type: 'resumed', budgetUsd: start.budgetUsd, configuredUsd: start.configuredUsd }
          : { type: 'started', ...start, version: JOURNAL_VERSION },
      );
      return journal;
    } catch (error) {
      release();
      throw error;
    }
  }

  private constructor(root: string, state: RunState, bytes: number, release: Release) {
    this.state = state;
    this.files = runFiles(root, state.id);
    this.#root = root;
    this.#release = release;
    this.#file = new JournalFile(this.files.journal, bytes);
    this.#deletionPoll = setInterval(() => {
      try {
        this.#restoreIfDeleted();
      } catch {
        // The deletion may still be under way. The next look tries again.
      }
    }, DELETION_POLL_MS).unref();
  }

  append(newEvent: NewEvent): void {
    this.#restoreIfDeleted();
    const line = `${JSON.stringify({ ...newEvent, at: new Date().toISOString() })}\n`;
    this.#file.append(line);
    // What was paid for must survive a power cut too.
    if (newEvent.type === 'turn-ended') this.#file.flush();

    // Parsed back, so that a first run sees exactly what a replay will.
    const event: RunEvent = JSON.parse(line);
    this.state.apply(event);
    for (const listener of this.#listeners) listener(event);
  }

  /** For before a turn is paid for, whose reply must not be lost. */
  requireWritable(): void {
    if (!existsSync(this.#root))
      throw new LemnosError(
        'no-directory',
        `${this.#root} was deleted or moved during the run. If it was moved, resume there.`,
      );
    this.#restoreIfDeleted();
    requireRoom(this.files.folder);
  }

  savePrompt(turn: number, prompt: string): void {
    this.requireWritable();
    writeFileSync(this.files.prompt(turn), prompt);
  }

  onEvent(listener: (event: RunEvent) => void): void {
    this.#listeners.push(listener);
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#deletionPoll);
    this.#file.close();
    this.#release();
  }

  /** Keeps the run visible and resumable after `git clean -x`. A project that is gone altogether is not brought back. */
  #restoreIfDeleted(): void {
    if (!this.#file.isDeleted || !existsSync(this.#root)) return;
    this.#file.restore();
    // Outside a repository the lock had no mirror, and went with the folder.
    const retaken = tryAcquire(this.files.lock);
    if (retaken) {
      this.#release();
      this.#release = retaken;
    }
    if (!this.state.notes.includes(RESTORED_NOTE)) this.append({ type: 'note', text: RESTORED_NOTE });
  }
}
