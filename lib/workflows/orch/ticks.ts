import { join } from 'node:path';
import { writeAtomic } from '../../base/files.ts';
import { readChecklist, tickedItems, withTicks } from '../../documents/checklist.ts';
import { Documents } from '../../documents/documents.ts';

/** The ticks in a plan on disk. Only what a reviewer confirms is ticked. */
export class Ticks {
  readonly #root: string;
  readonly #path: string | undefined;

  constructor(root: string, path: string | undefined) {
    this.#root = root;
    this.#path = path;
  }

  ticked(): string[] {
    return tickedItems(this.#read());
  }

  unticked(): string[] {
    return readChecklist(this.#read()).flatMap(({ text, done }) => (done ? [] : text));
  }

  /** Ticks exactly the items that the lists name. */
  async set(...lists: string[][]): Promise<void> {
    const current = this.#read();
    const ticked = withTicks(current, ...lists);
    if (this.#path && ticked !== current) await writeAtomic(join(this.#root, this.#path), ticked);
  }

  #read(): string {
    return (this.#path && new Documents(this.#root).readRaw(this.#path)) ?? '';
  }
}
