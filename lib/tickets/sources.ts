import { join } from 'node:path';
import { portablePath } from '../base/files.ts';
import type { TicketStore } from './store.ts';
import type { Ticket } from './ticket.ts';

/** What `mapped_from` holds for one item of a backlog file. */
export function backlogSource(file: string, item: string): string {
  return `${file}#${item}`;
}

/** The backlog that a ticket is an item of, from the store's root. */
export function backlogOf({ mapped_from: source }: Ticket): string | undefined {
  return /^(.+)#[^#]+$/.exec(source ?? '')?.[1];
}

/** What `mapped_from` holds for a document of the project. */
export function documentSource(store: TicketStore, path: string): string {
  return portablePath(store.root, join(store.root, store.folder.location.subfolder, path));
}

/** The full path of the task document behind a ticket. An epic, a backlog item and a hand-made ticket have none. */
export function taskDocumentOf(store: TicketStore, { mapped_from: source, stage }: Ticket): string | undefined {
  return stage && source && /\.md$/i.test(source) ? join(store.root, source) : undefined;
}
