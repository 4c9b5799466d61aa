import { UsageError } from '../base/errors.ts';
import { log } from './changes.ts';
import type { Meta, Sprint } from './meta.ts';
import type { TicketStore } from './store.ts';
import { isDone, isRunning, now } from './ticket.ts';

export interface SprintPlan {
  /** A new or an existing sprint. Without it, the next `S-<n>`. */
  id?: string;
  goal?: string;
  ticketIds?: string[];
  by?: string;
}

export function planSprint(store: TicketStore, { id, goal, ticketIds = [], by }: SprintPlan): Promise<Sprint> {
  return store.transact(
    (transaction) => {
      const meta = transaction.meta();
      const sprintId = id ?? mintSprintId(meta);
      const sprint = meta.sprints.get(sprintId) ?? { id: sprintId, goal: '', status: 'active', created_at: now() };
      Object.assign(sprint, { goal: goal ?? sprint.goal, status: 'active' });
      delete sprint.closed_at;
      meta.sprints.set(sprintId, sprint);
      for (const ticketId of new Set(ticketIds)) {
        transaction.edit(ticketId, (ticket) => {
          ticket.sprint = sprintId;
          // A done or running ticket keeps its status, or a second agent could claim it.
          if (!isDone(ticket) && !isRunning(ticket)) ticket.status = 'sprint-backlog';
          log(ticket, `planned into ${sprintId}`);
        });
      }
      return sprint;
    },
    { by },
  );
}

/** Closes the sprint, and returns its unfinished tickets to the product backlog. */
export function closeSprint(store: TicketStore, id: string, by?: string) {
  return store.transact(
    (transaction) => {
      const sprint = transaction.meta().sprints.get(id);
      if (!sprint) {
        const known = [...transaction.meta().sprints.keys()].join(', ') || 'none';
        throw new UsageError('no-sprint', `Project ${store.name} has no sprint ${id}. Its sprints: ${known}.`);
      }
      Object.assign(sprint, { status: 'closed', closed_at: sprint.closed_at ?? now() });
      const unfinished = transaction
        .all()
        .filter((ticket) => ticket.sprint === id && !isDone(ticket) && !ticket.archived);
      for (const { id: ticketId } of unfinished) {
        transaction.edit(ticketId, (ticket) => {
          Object.assign(ticket, { sprint: null, status: 'product-backlog', assignee: null });
          log(ticket, `returned from ${id}`);
        });
      }
      return { sprint, returned_to_backlog: unfinished.map((ticket) => ticket.id) };
    },
    { by },
  );
}

function mintSprintId(meta: Meta): string {
  const id = `S-${String(++meta.counter).padStart(2, '0')}`;
  return meta.sprints.has(id) ? mintSprintId(meta) : id;
}
