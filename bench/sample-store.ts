import { addComment, log } from '../lib/tickets/changes.ts';
import { renderTicket } from '../lib/tickets/format/write.ts';
import { roleOf, STAGES, type Stage } from '../lib/tickets/stages.ts';
import { blankTicket, now, PRIORITIES, STATUSES, type Ticket } from '../lib/tickets/ticket.ts';
import { Sandbox } from '../test/support/sandbox.ts';

export const FOLDER = '.opencode/tasks/shop';

export function sampleStore(size: number): { box: Sandbox; tickets: Ticket[] } {
  const tickets = Array.from({ length: size }, (_, index) => sampleTicket(index + 1));
  const box = new Sandbox();
  box.write(Object.fromEntries(tickets.map((ticket) => [`${FOLDER}/${ticket.id}.md`, renderTicket(ticket)])));
  return { box, tickets };
}

/** About 1 KB: a description, criteria, todos, a comment and some history. */
function sampleTicket(number: number): Ticket {
  const id = (n: number) => `T-${String(n).padStart(3, '0')}`;
  const stage = STAGES[number % STAGES.length] as Stage;
  const ticket: Ticket = {
    ...blankTicket(),
    id: id(number),
    title: `Checkout step ${number}: keep the basket when the session expires`,
    description: 'Customers lose their basket after thirty idle minutes.\n\nStore it with the account, and restore it.',
    status: STATUSES[Math.floor(number / 10) % STATUSES.length] as string,
    priority: PRIORITIES[number % PRIORITIES.length] as string,
    stage,
    role: roleOf(stage),
    epic: `checkout-${Math.floor(number / 25)}`,
    labels: ['checkout', 'reliability'],
    acceptance_criteria: ['The basket survives a new log-in', 'Prices are read again when it is restored'],
    depends_on: number % 3 ? [] : [id(number - 1)],
    todos: ['Store the basket', 'Restore it'].map((text) => ({ text, done: false })),
    created_at: now(),
    updated_at: now(),
  };
  addComment(ticket, 'Seen twice in support this week.');
  for (const action of ['created', 'planned into S-01', 'updated:priority']) log(ticket, action);
  return ticket;
}
