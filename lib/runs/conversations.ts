import type { Turn } from '../engines/engine.ts';
import type { Journal } from './journal.ts';

/** What must be the same for a turn to continue another. */
type Setting = Pick<Turn, 'agent' | 'access' | 'directory'>;

/**
 * The engines' conversations that a run could continue, by the names that its steps gave them. They are not journaled:
 * after a restart the tree may have changed, so an agent's memory of it is no longer to be trusted.
 */
export class Conversations {
  static readonly #byJournal = new WeakMap<Journal, Conversations>();
  readonly #open = new Map<string, { id: string; setting: string }>();

  static of(journal: Journal): Conversations {
    const conversations = Conversations.#byJournal.get(journal) ?? new Conversations();
    Conversations.#byJournal.set(journal, conversations);
    return conversations;
  }

  /** The engine's id for a conversation. Only a reply puts it back, so one that ended badly is never continued. */
  take(name: string, setting: Setting): string | undefined {
    const open = this.#open.get(name);
    if (open?.setting !== describe(setting)) return undefined;
    this.#open.delete(name);
    return open.id;
  }

  /** Records where the latest reply was given. Without an `id`, the older conversation has missed a turn, and is dropped. */
  keep(name: string, setting: Setting, id: string | undefined): void {
    if (id) this.#open.set(name, { id, setting: describe(setting) });
    else this.#open.delete(name);
  }
}

function describe({ agent: { engine, model, name }, access, directory }: Setting): string {
  return JSON.stringify([engine, model, name, access, directory]);
}
