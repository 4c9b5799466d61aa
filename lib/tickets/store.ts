import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../base/project.ts';
import { TicketFolder } from './folder.ts';
import { type Location, locate } from './location.ts';
import type { Sprint } from './meta.ts';
import type { Ticket } from './ticket.ts';
import { type Change, type NewTicket, Transaction } from './transaction.ts';

export interface StoreOptions {
  /** The ticket project. By default the configured one, else the only one, else the repository's name. */
  name?: string;
  /** Receives a warning for each file that cannot be read. */
  warn?(message: string): void;
}

export interface WriteOptions {
  /** Who signs the history, comments and artifacts that are added. */
  by?: string;
  /** Works out the result, and writes nothing. */
  dryRun?: boolean;
}

export function openStore(project: Project, { name, warn = () => {} }: StoreOptions = {}): TicketStore {
  return new TicketStore(locate(project, name, warn), warn);
}

/** One project's tickets. It caches nothing: every call sees what other processes have written. */
export class TicketStore {
  readonly name: string;
  /** The project's folder in the main checkout. Paths in tickets start here. */
  readonly root: string;
  readonly folder: TicketFolder;

  constructor(location: Location, warn: (message: string) => void) {
    this.name = location.name;
    this.root = location.root;
    this.folder = new TicketFolder(location, warn);
  }

  /** Returns a ticket, live or archived, and throws if there is none. */
  get(id: string): Ticket {
    return this.folder.get(id).ticket;
  }

  find(id: string): Ticket | undefined {
    return this.folder.find(id)?.ticket;
  }

  all(options?: { archived?: boolean }): Ticket[] {
    return this.folder.readAll(options).map(({ ticket }) => ticket);
  }

  sprints(): Sprint[] {
    const meta = this.folder.readMeta();
    if (!meta) this.folder.warn(this.folder.metaDamage);
    return [...(meta?.sprints.values() ?? [])];
  }

  create(fields: NewTicket, options?: WriteOptions): Promise<Ticket> {
    return this.transact((transaction) => transaction.create(fields), options);
  }

  /** Reads, changes and writes one ticket, all under the lock. */
  edit(id: string, change: Change, options?: WriteOptions): Promise<Ticket> {
    return this.transact((transaction) => transaction.edit(id, change), options);
  }

  /** Runs `work` under the project's lock, then writes what it changed. For a new project, `work` runs twice. */
  async transact<T>(work: (transaction: Transaction) => T, { by, dryRun }: WriteOptions = {}): Promise<T> {
    const begin = () => new Transaction(this.folder, by ?? null);
    if (dryRun || !existsSync(this.folder.location.folder)) {
      // A refusal, or work that changes nothing, must not leave an empty project behind.
      const trial = begin();
      const result = work(trial);
      if (dryRun || !trial.hasChanges) return result;
      this.#createFolder();
    }
    return this.locked(async () => {
      const transaction = begin();
      const result = work(transaction);
      await transaction.commit();
      return result;
    });
  }

  /** Keeps every writer out while `work` runs. The lock is not re-entrant. */
  async locked<T>(work: () => T | Promise<T>): Promise<T> {
    // The lock is imported here, so that reading does not pay for a native module.
    const { withLock } = await import('../base/lock.ts');
    return withLock(this.folder.path('.lock'), work);
  }

  #createFolder(): void {
    const store = dirname(this.folder.location.folder);
    const isNewStore = mkdirSync(store, { recursive: true }) !== undefined;
    if (isNewStore) writeFileSync(join(store, '.gitignore'), '.lock\n*.md.[0-9]*\n*.json.[0-9]*\n');
  }
}
