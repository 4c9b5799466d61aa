import { backlogSource } from '../sources.ts';
import { isDone, type TicketFields } from '../ticket.ts';
import type { Transaction } from '../transaction.ts';
import { Merge } from './merge.ts';
import type { Outline, WorkItem } from './outline.ts';

/**
 * Inserting a task into a backlog shifts the numbers of those after it. So a ticket follows its title, and keeps to its
 * number only where the title has gone. Returns a warning for each open ticket whose item is no longer there.
 */
export function followRenumbering(
  transaction: Transaction,
  { file, items, isPartial }: Outline,
  pathOf: (document: string) => string,
): string[] {
  if (isPartial) return [];
  const tickets = transaction
    .all()
    .filter(({ mapped_from }) => mapped_from?.startsWith(backlogSource(pathOf(file), '')));
  const moves = new Map<TicketFields, string | null>();
  for (const ticket of tickets) {
    const [item, ...others] = items.filter(({ title }) => title === ticket.title);
    const isOnly = others.length === 0 && tickets.every((other) => other === ticket || other.title !== ticket.title);
    if (item && isOnly) moves.set(ticket, pathOf(item.source));
  }

  const [taken, listed] = [new Set(moves.values()), new Set<string | null>(items.map(({ source }) => pathOf(source)))];
  const dropped = tickets.filter(
    (ticket) => !moves.has(ticket) && (taken.has(ticket.mapped_from) || !listed.has(ticket.mapped_from)),
  );
  const replaced = tickets.filter(
    (ticket) =>
      !moves.has(ticket) && items.some((item) => pathOf(item.source) === ticket.mapped_from && isNewWork(item, ticket)),
  );
  for (const ticket of [...dropped.filter(({ mapped_from }) => taken.has(mapped_from)), ...replaced])
    moves.set(ticket, null);
  for (const [{ id }, mapped_from] of moves) transaction.edit(id, (ticket) => Object.assign(ticket, { mapped_from }));
  return dropped
    .filter((ticket) => !isDone(ticket) && !ticket.archived)
    .map(
      ({ id, title }) =>
        `${id} (${title}) is no longer in ${file}. If it was dropped, run \`lemnos ticket archive ${id}\`.`,
    );
}

/** A list that is written afresh uses the same numbers again, and its tasks must not inherit `done`. */
function isNewWork({ state, title, firstLine }: WorkItem, ticket: TicketFields): boolean {
  const isRetitled = new Merge(ticket.mapped_values).isNew('title', title) && !firstLine?.endsWith(ticket.title);
  return isDone(ticket) && state !== 'done' && isRetitled;
}
