import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type DamagedFile, TicketFolder } from '../tickets/folder.ts';
import { projectsIn } from '../tickets/location.ts';
import type { TicketStore } from '../tickets/store.ts';
import type { TicketFile } from '../tickets/ticket-file.ts';

/** A few milliseconds of work, which is how long a request may have to wait. */
const FILES_PER_SLICE = 50;

type Found = TicketFile | DamagedFile | undefined;

/** What a file held, with the facts that change whenever the file does. */
interface Entry {
  ino: number;
  size: number;
  ctimeMs: number;
  found: Found;
}

const caches = new Map<string, Map<string, Entry>>();

/** The live tickets. Only the files that changed since this process last asked are read again. */
export function liveTickets(store: TicketStore): TicketFile[] {
  return new CachingFolder(store).readAll();
}

/** Reads the tickets before `liveTickets` is asked for them, in slices, so that a server can answer in between. */
export async function preloadTickets(store: TicketStore, signal: AbortSignal): Promise<void> {
  const folder = new CachingFolder(store);
  for (const [index, file] of folder.files().entries()) {
    if (index % FILES_PER_SLICE === 0) await setImmediate(undefined, { signal });
    if (!folder.cache.has(file)) folder.read(file);
  }
}

/** The name of the store's ticket project, and the names of all projects. */
export function projectsBeside({ name, folder }: TicketStore) {
  return { project: name, projects: projectsIn(dirname(folder.location.folder)) };
}

class CachingFolder extends TicketFolder {
  readonly cache: Map<string, Entry>;

  constructor({ folder: { location, warn } }: TicketStore) {
    super(location, warn);
    this.cache = caches.get(location.folder) ?? new Map();
    caches.set(location.folder, this.cache);
  }

  override files(): string[] {
    const files = super.files();
    // Entries of deleted files are never used, so they need only be kept from piling up.
    if (this.cache.size > 2 * files.length) this.cache.clear();
    return files;
  }

  override read(file: string): Found {
    const stat = statSync(this.path(file), { throwIfNoEntry: false });
    if (!stat) return undefined;
    const { ino, size, ctimeMs } = stat;
    const known = this.cache.get(file);
    if (known?.ino === ino && known.size === size && known.ctimeMs === ctimeMs) return known.found;
    const found = super.read(file);
    this.cache.set(file, { ino, size, ctimeMs, found });
    return found;
  }
}
