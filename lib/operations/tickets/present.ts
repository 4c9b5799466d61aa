import { type FormatCommand, oneLine, paragraphs, table } from '../../base/text.ts';
import { waysOut } from '../../tickets/blockers.ts';
import type { Readiness } from '../../tickets/readiness.ts';
import type { Ticket, TicketFields } from '../../tickets/ticket.ts';
import type { traceability } from '../../tickets/traceability.ts';

const NO_TICKETS = 'No tickets.';

export function summary(ticket: Ticket): string {
  const facts = [statusOf(ticket), ticket.stage, ticket.assignee].filter(Boolean).join(', ');
  const line = `${ticket.id}  ${oneLine(ticket.title)}  (${facts})`;
  return ticket.blocked && ticket.blocker ? `${line}\n  ${ticket.blocker}` : line;
}

export function ticketTable(tickets: TicketFields[]): string {
  if (tickets.length === 0) return NO_TICKETS;
  const rows = tickets.map((ticket) => {
    const { id, priority, role, stage, sprint, title } = ticket;
    return [id, statusOf(ticket), priority, role, stage ?? '-', sprint ?? '-', title];
  });
  return titledTable(['ID', 'STATUS', 'PRIORITY', 'ROLE', 'STAGE', 'SPRINT', 'TITLE'], rows);
}

export function readinessTable(rows: Readiness[]): string {
  if (rows.length === 0) return NO_TICKETS;
  const cells = rows.map(({ id, stage, kind, reason }) => [id, kind, stage ?? '-', reason]);
  return titledTable(['ID', 'READINESS', 'STAGE', 'REASON'], cells);
}

export function traceTable(trace: ReturnType<typeof traceability>): string {
  if (trace.ticket_count === 0) return NO_TICKETS;
  const ids = (list: string[]) => list.join(', ') || '-';
  const rows = trace.matrix.map((row) => [row.id, row.role, row.verifies ?? '-', row.via ?? '-', ids(row.verified_by)]);
  return `${titledTable(['ID', 'ROLE', 'VERIFIES', 'VIA', 'VERIFIED BY'], rows)}

Verified by nothing: ${ids(trace.orphan_definitions)}
Verifying nothing: ${ids(trace.orphan_verifications)}`;
}

export function details(ticket: Ticket, _: unknown, formatCommand: FormatCommand): string {
  const facts = Object.entries({
    status: statusOf(ticket),
    blocker: ticket.blocker,
    stale: ticket.stale,
    type: ticket.type,
    priority: ticket.priority,
    role: ticket.role,
    stage: ticket.stage,
    route: ticket.route,
    model: ticket.model,
    points: ticket.story_points,
    sprint: ticket.sprint,
    epic: ticket.epic,
    assignee: ticket.assignee,
    'depends on': ticket.depends_on.join(', '),
    labels: ticket.labels.join(', '),
    files: ticket.files.join(', '),
  }).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const signed = (text: string, ts: string | null, by: string | null) => [ts, text, by && `(${by})`];
  return paragraphs(
    `${ticket.id}  ${ticket.title}`,
    table(facts),
    ticket.blocked && waysOut(ticket, formatCommand),
    ticket.description,
    ...ticket.sections.map(({ title, text }) => `## ${title}\n${text}`),
    block('Acceptance criteria', ticket.acceptance_criteria, (criterion) => ['-', criterion]),
    block('Todos', ticket.todos, ({ text, done }, index) => [`${index}`, done ? '[x]' : '[ ]', text]),
    block('Artifacts', ticket.artifacts, ({ kind, ref, note }, index) => [`${index}`, kind, ref, note && `(${note})`]),
    block('Comments', ticket.comments, ({ text, ts, by }) => signed(text, ts, by)),
    block('History', ticket.history, ({ action, ts, by }) => signed(action, ts, by)),
    block('Lines that cannot be read', ticket.quarantined, (line) => [line]),
  );
}

/** A table with a heading row. Only its last column holds free text, which is kept to one line. */
export function titledTable(titles: string[], rows: string[][]): string {
  for (const row of rows) row.push(oneLine(row.pop() ?? ''));
  return table([titles, ...rows]);
}

function block<T>(title: string, items: T[], words: (item: T, index: number) => (string | null)[]): string {
  const lines = items.map((item, index) => `  ${words(item, index).filter(Boolean).join(' ')}`);
  return lines.length ? [title, ...lines].join('\n') : '';
}

function statusOf({ status, blocked, archived }: TicketFields): string {
  return `${status}${blocked ? ' BLOCKED' : ''}${archived ? ' archived' : ''}`;
}
