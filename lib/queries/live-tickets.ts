import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type DamagedFile, TicketFolder } from '../tickets/folder.ts';
import { projectsIn } from '../tickets/location.ts';
import type { TicketStore } from '../tickets/store.ts';
import type { TicketFile } from '../tickets/ticket-file.ts';

type Found = TicketFile | DamagedFile | undefined;
type Cache = Map<string, { stamp: string; found: Found }>;

const caches = new Map<string, Cache>();

/** The live tickets. Only the files that changed since this process last asked are read again. */
export function liveTickets({ folder: { location, warn } }: TicketStore): TicketFile[] {
  const folder = new CachingFolder(location, warn);
  const tickets = folder.readAll();
  caches.set(location.folder, folder.cache);
  return tickets;
}

/** The name of the store's ticket project, and the names of all projects. */
export function projectsBeside({ name, folder }: TicketStore) {
  return { project: name, projects: projectsIn(dirname(folder.location.folder)) };
}

/** A string that changes whenever the file does. It is empty when the file is missing. */
function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : '';
}

class CachingFolder extends TicketFolder {
  readonly cache: Cache = new Map();
  readonly #earlier = caches.get(this.location.folder);

  override read(file: string): Found {
    const stamp = stampOf(this.path(file));
    const known = this.#earlier?.get(file);
    const entry = known?.stamp === stamp ? known : { stamp, found: super.read(file) };
    this.cache.set(file, entry);
    return entry.found;
  }
}
