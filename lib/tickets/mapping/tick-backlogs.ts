import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { readRaw, writeAtomic } from '../../base/files.ts';
import type { Project } from '../../base/project.ts';
import { listed } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { backlogOf } from '../sources.ts';
import { openStore, type TicketStore } from '../store.ts';
import { isDone, type Ticket } from '../ticket.ts';
import { Merge } from './merge.ts';
import type { WorkItem } from './outline.ts';
import { MAX_DATA_BYTES, readOutline } from './read-outline.ts';

/** Ticks the backlogs of the ticket projects of `accepted`, or of `otherwise` when no ticket was left to accept. */
export async function tickAccepted(
  project: Project,
  accepted: { project: string }[],
  otherwise?: string,
): Promise<string[]> {
  const notes: string[] = [];
  for (const name of new Set(accepted.length ? accepted.map((ticket) => ticket.project) : [otherwise]))
    notes.push(...(await tickBacklogs(openStore(project, { name }))));
  return notes;
}

/**
 * Marks the items of done tickets as done in the backlogs that they came from, and returns what to tell the user. Call
 * it when all landed work is in their branch.
 */
export async function tickBacklogs(store: TicketStore): Promise<string[]> {
  const tickets = store.all().filter(isDone);
  const notes: string[] = [];
  for (const file of new Set(tickets.flatMap((ticket) => backlogOf(ticket) ?? []))) {
    try {
      notes.push(...(await tickBacklog(store.root, file, tickets)));
    } catch (error) {
      notes.push(`Nothing was ticked in ${file}: ${messageOf(error)}`);
    }
  }
  return notes;
}

async function tickBacklog(root: string, file: string, tickets: Ticket[]): Promise<string[]> {
  const documents = new Documents(root);
  if (!documents.exists(file)) return [];
  // The list may have been renumbered or rewritten since it was mapped, so the title must agree too.
  const isOf = (item: WorkItem, { mapped_from, mapped_values }: Ticket) =>
    mapped_from === item.source && !new Merge(mapped_values).isNew('title', item.title);
  const finished = readOutline(documents, file).items.filter(
    (item) => item.state !== 'done' && tickets.some((ticket) => isOf(item, ticket)),
  );
  const [ticked, left]: [string[], string[]] = [[], []];
  for (const { title, tick } of finished) {
    const raw = tick && readRaw(join(root, tick.path), MAX_DATA_BYTES);
    const edited = raw && tick.edit(raw);
    if (edited && edited !== raw) await writeAtomic(join(root, tick.path), edited);
    (edited === raw ? left : ticked).push(`"${title}"`);
  }
  return [
    ...(ticked.length ? [`Ticked in ${file}, and not committed: ${listed(ticked)}.`] : []),
    ...(left.length ? [`Mark as done in ${file} yourself: ${listed(left)}.`] : []),
  ];
}
