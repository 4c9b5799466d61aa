import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type DamagedFile, TicketFolder } from '../tickets/folder.ts';
import { projectsIn } from '../tickets/location.ts';
import type { TicketStore } from '../tickets/store.ts';
import type { TicketFile } from '../tickets/ticket-file.ts';

type Found = TicketFile | DamagedFile | undefined;
type Memory = Map<string, { stamp: string; found: Found }>;

const memories = new Map<string, Memory>();

/** The live tickets. Only the files that changed since this process last asked are read again. */
export function liveTickets({ folder: { location, warn } }: TicketStore): TicketFile[] {
  const folder = new RememberingFolder(location, warn);
  const tickets = folder.readAll();
  memories.set(location.folder, folder.memory);
  return tickets;
}

/** The store's ticket project, and all that there are. */
export function projectsBeside({ name, folder }: TicketStore) {
  return { project: name, projects: projectsIn(dirname(folder.location.folder)) };
}

/** Differs whenever the file does. Empty when it is missing. */
function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : '';
}

class RememberingFolder extends TicketFolder {
  readonly memory: Memory = new Map();
  readonly #earlier = memories.get(this.location.folder);

  override read(file: string): Found {
    const stamp = stampOf(this.path(file));
    const known = this.#earlier?.get(file);
    const entry = known?.stamp === stamp ? known : { stamp, found: super.read(file) };
    this.memory.set(file, entry);
    return entry.found;
  }
}
