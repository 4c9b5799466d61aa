import { lookupIn } from './dependencies.ts';
import { readMove } from './moves.ts';
import { isVerification } from './stages.ts';
import type { Ticket } from './ticket.ts';

export interface TraceRow {
  id: string;
  role: string;
  status: string;
  epic: string | null;
  /** The tickets whose epic this one is. */
  links: string[];
  verifies: string | null;
  verified_by: string[];
  self_verified: boolean;
  /** The evidence: `epic:<id>`, `journey` or `artifacts`. */
  via: string | null;
}

const DEFINING_ROLES = ['pm', 'architect', 'developer'];

/** Which ticket verifies which, and the definitions and verifications that lack a partner. */
export function traceability(tickets: Ticket[]) {
  const lookup = lookupIn(tickets);
  const children = new Map(tickets.map(({ id }): [string | null, Ticket[]] => [id, []]));
  for (const ticket of tickets) children.get(ticket.epic)?.push(ticket);

  const matrix = tickets.map((ticket): TraceRow => {
    const { id, role, status, epic } = ticket;
    const linked = children.get(id) ?? [];
    const parent = role === 'tester' && epic && lookup(epic) ? epic : null;
    const journey = role === 'tester' && !parent && walkedBothLegs(ticket);
    const tested = DEFINING_ROLES.includes(role) && ticket.artifacts.some(({ ref }) => ref.includes('.tests/'));
    return {
      id,
      role,
      status,
      epic,
      links: linked.map((child) => child.id),
      verifies: journey ? id : parent,
      verified_by: linked.filter((child) => child.role === 'tester').map((child) => child.id),
      self_verified: journey || tested,
      via: parent ? `epic:${parent}` : journey ? 'journey' : tested ? 'artifacts' : null,
    };
  });
  const idsWhere = (test: (row: TraceRow) => boolean) => matrix.filter(test).map(({ id }) => id);
  return {
    matrix,
    ticket_count: matrix.length,
    orphan_definitions: idsWhere((row) => DEFINING_ROLES.includes(row.role) && !row.via && !row.verified_by.length),
    orphan_verifications: idsWhere((row) => row.role === 'tester' && !row.verifies),
  };
}

function walkedBothLegs({ history }: Ticket): boolean {
  const moves = history.flatMap(({ action }) => readMove(action) ?? []);
  return (
    moves.some(({ kind, to }) => (kind === 'advanced' || kind === 'passed') && !isVerification(to)) &&
    moves.some(({ kind, to }) => kind === 'advanced' && isVerification(to))
  );
}
