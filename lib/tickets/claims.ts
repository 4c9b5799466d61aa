import { claim } from './changes.ts';
import { lookupIn, openDependencies } from './dependencies.ts';
import type { TicketStore } from './store.ts';
import { compareText, PRIORITIES, type Ticket, type TicketFields } from './ticket.ts';

/** Sorts tickets with the most urgent first, then the oldest, then by id. */
export function inClaimOrder<T extends TicketFields>(tickets: T[]): T[] {
  return tickets
    .map((ticket) => ({
      ticket,
      urgency: (PRIORITIES as readonly string[]).indexOf(ticket.priority),
      created: Date.parse(ticket.created_at ?? '') || 0,
    }))
    .sort((a, b) => b.urgency - a.urgency || a.created - b.created || compareText(a.ticket.id, b.ticket.id))
    .map(({ ticket }) => ticket);
}

/** Takes the next planned ticket of `role` that nothing holds up. Two callers never get the same one. */
export function claimNext(store: TicketStore, role: string, by?: string): Promise<Ticket | null> {
  return store.transact(
    (transaction) => {
      const tickets = transaction.all();
      const lookup = lookupIn(tickets);
      const [next] = inClaimOrder(
        tickets
          .filter((ticket) => ticket.status === 'sprint-backlog' && ticket.role === role)
          .filter((ticket) => !ticket.blocked && !ticket.archived && openDependencies(ticket, lookup).length === 0),
      );
      return next ? transaction.edit(next.id, (ticket) => claim(ticket, by ?? role)) : null;
    },
    { by },
  );
}
