import { STATUSES, type Ticket } from './ticket.ts';

export type Board = Record<string, Ticket[]>;

/** Groups tickets into a column for every status, and for any other that a file names. */
export function boardOf(tickets: Ticket[]): Board {
  const columns = new Map<string, Ticket[]>(STATUSES.map((status) => [status, []]));
  for (const ticket of tickets) {
    const column = columns.get(ticket.status) ?? [];
    column.push(ticket);
    columns.set(ticket.status, column);
  }
  return Object.fromEntries(columns);
}
