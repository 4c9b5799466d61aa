import type { TicketStore } from '../tickets/store.ts';
import { traceability } from '../tickets/traceability.ts';
import { liveTickets, projectsBeside } from './live-tickets.ts';

export function traceabilityRows(store: TicketStore, limit: number) {
  const tickets = liveTickets(store).map(({ ticket }) => ticket);
  const { matrix, orphan_definitions, orphan_verifications } = traceability(tickets);
  const orphans = new Set([...orphan_definitions, ...orphan_verifications]);
  const rows = matrix.map((row, index) => ({
    ...row,
    title: tickets[index]?.title ?? '',
    source: tickets[index]?.mapped_from ?? null,
    orphan: orphans.has(row.id),
  }));
  return {
    ...projectsBeside(store),
    total: rows.length,
    unverified: orphan_definitions.length,
    verifyingNothing: orphan_verifications.length,
    rows: rows.sort((a, b) => Number(b.orphan) - Number(a.orphan)).slice(0, limit),
  };
}
