// Keeps a task's ticket in step with /orch, so that no fleet does finished work again.
import type { Project } from '../../base/project.ts';
import { update } from '../../tickets/changes.ts';
import { documentSource } from '../../tickets/sources.ts';
import { openStore } from '../../tickets/store.ts';
import { backlogStatus, isDone, isRunning, type Ticket } from '../../tickets/ticket.ts';

/** Signs these changes in a ticket's history. */
const ORCH = 'orch';

export function isClosedByOrch(ticket: Ticket): boolean {
  return isDone(ticket) && ticket.history.findLast(({ action }) => action.startsWith('updated:status'))?.by === ORCH;
}

/**
 * Closes the ticket of a finished task, or reopens one that /orch closed. A ticket that someone has claimed is theirs.
 * Returns a note for each change.
 */
export function syncTicket(project: Project, task: string, isFinished: boolean): Promise<string[]> {
  const store = openStore(project);
  const source = documentSource(store, task);
  return store.transact(
    (transaction) =>
      transaction.all().flatMap(({ id, mapped_from, archived }) => {
        if (mapped_from !== source || archived) return [];
        const notes: string[] = [];
        transaction.edit(id, (ticket) => {
          if (isFinished && !isDone(ticket) && !isRunning(ticket)) {
            update(ticket, { status: 'done' });
            notes.push(`Ticket ${id} is done. Commit the work before a fleet builds on it.`);
          } else if (!isFinished && isClosedByOrch(ticket)) {
            update(ticket, { status: backlogStatus(ticket) });
            notes.push(`Ticket ${id} is open again.`);
          }
        });
        return notes;
      }),
    { by: ORCH },
  );
}
