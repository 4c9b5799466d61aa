import { posix } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { findCycle } from '../../base/graph.ts';
import { Documents } from '../../documents/documents.ts';
import type { TicketStore, WriteOptions } from '../store.ts';
import type { Ticket, TicketFields } from '../ticket.ts';
import type { Transaction } from '../transaction.ts';
import type { Outline, WorkItem } from './outline.ts';
import { readOutline } from './read-outline.ts';
import { followRenumbering } from './renumbering.ts';
import { syncTicket } from './sync.ts';

const MAX_ITEMS = 1000;

export interface MappingOptions extends WriteOptions {
  /** The project's root, where the documents are. */
  root: string;
  /** Where a relative path starts. */
  directory?: string;
  /** Walk all ten stages, rather than the light route. */
  full?: boolean;
  /** Count a plan that fell short of the gate. */
  force?: boolean;
}

export interface MappedTicket
  extends Pick<Ticket, 'id' | 'title' | 'stage' | 'status' | 'route' | 'depends_on' | 'stale'> {
  source: string;
  change: 'created' | 'updated' | 'unchanged';
}

export interface Mapping extends Pick<Outline, 'format' | 'file' | 'warnings'> {
  project: string;
  dryRun: boolean;
  /** The id of a feature's epic, which is also the first of `tickets`. */
  epic: string | null;
  tickets: MappedTicket[];
  unresolved: { id: string; dependency: string }[];
}

/** Creates or updates the tickets of a task, plan, feature or backlog. Safe to call again whenever the file changes. */
export async function mapToTickets(store: TicketStore, name: string, options: MappingOptions): Promise<Mapping> {
  const outline = readOutline(new Documents(options.root), name, options.directory, options.force);
  if (outline.items.length > MAX_ITEMS)
    throw new UsageError(
      'too-large',
      `${outline.file} has ${outline.items.length} tasks, over the limit of ${MAX_ITEMS}. Split it.`,
    );
  refuseCycle(outline);
  const pathOf = (document: string) => posix.join(store.folder.location.subfolder, document);
  const result = await store.transact((transaction) => apply(transaction, outline, pathOf, options.full), options);
  return {
    format: outline.format,
    file: outline.file,
    project: store.name,
    dryRun: options.dryRun ?? false,
    ...result,
  };
}

function apply(transaction: Transaction, outline: Outline, pathOf: (document: string) => string, full = false) {
  const items = outline.epic ? [outline.epic, ...outline.items] : outline.items;
  const warnings = [...outline.warnings, ...followRenumbering(transaction, outline, pathOf)];
  const existing = new Map(transaction.all().map((ticket) => [ticket.mapped_from, ticket]));
  const ids = new Map(Array.from(existing, ([source, { id }]) => [source, id]));
  const idOf = (source?: string) => (source === undefined ? undefined : ids.get(pathOf(source)));

  // Every ticket exists before any is filled in, because an item may depend on a later one.
  for (const item of items.filter(({ source }) => !idOf(source))) {
    const start = item === outline.epic ? { type: 'story' } : { stage: 'requirements', route: 'light' };
    const mapped_from = pathOf(item.source);
    ids.set(mapped_from, transaction.create({ ...start, role: 'pm', title: item.title, mapped_from }).id);
  }

  const unresolved: Mapping['unresolved'] = [];
  for (const item of items) {
    const id = idOf(item.source) as string;
    const unmapped = item.dependsOn.filter((source) => !idOf(source)).map((source) => `${source} (it has no ticket)`);
    const links = {
      epic: idOf(item.epic),
      depends_on: [...new Set(item.dependsOn.flatMap((source) => idOf(source) ?? []))],
      unresolved: [...item.unresolved, ...unmapped],
      route: full && item !== outline.epic ? 'full' : undefined,
      pathOf,
    };
    unresolved.push(...links.unresolved.map((dependency) => ({ id, dependency })));
    transaction.edit(id, (ticket) => {
      for (const field of syncTicket(ticket, item, links)) {
        warnings.push(`${id} keeps its own ${field}, though ${item.source} now has another.`);
      }
    });
  }
  const epic = idOf(outline.epic?.source) ?? null;
  if (epic && outline.items.length) transaction.settle(transaction.get(epic));

  const tickets = items.map(({ source }) =>
    describe(transaction.get(idOf(source) as string), source, existing.get(pathOf(source))),
  );
  return { epic, tickets, unresolved, warnings };
}

function describe(ticket: Ticket, source: string, before: TicketFields | undefined): MappedTicket {
  const { id, title, stage, status, route, depends_on, stale } = ticket;
  const change = before ? (before === ticket ? 'unchanged' : 'updated') : 'created';
  return { id, title, stage, status, route, depends_on, stale, source, change };
}

function refuseCycle({ file, items }: Outline): void {
  const bySource = new Map(items.map((item) => [item.source, item]));
  const cycle = findCycle(items, ({ dependsOn }: WorkItem) =>
    dependsOn.flatMap((source) => bySource.get(source) ?? []),
  );
  if (!cycle) return;
  const path = cycle.map(({ source }) => source.replace(`${file}#`, '')).join(' → ');
  throw new UsageError('cycle', `The tasks of ${file} wait for each other in a cycle: ${path}. Drop one dependency.`);
}
