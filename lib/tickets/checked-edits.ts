import { requireCurrent, revisionOf } from '../base/revision.ts';
import * as changes from './changes.ts';
import { sendBackOrAsk } from './clarification.ts';
import { checkDependencies } from './dependencies.ts';
import { advance, pass } from './moves.ts';
import { planSprint } from './sprints.ts';
import { isStage, roleOf } from './stages.ts';
import type { TicketStore } from './store.ts';
import type { Ticket } from './ticket.ts';
import type { Transaction } from './transaction.ts';

type Fields = Pick<
  Ticket,
  | 'title'
  | 'description'
  | 'type'
  | 'status'
  | 'priority'
  | 'stage'
  | 'sprint'
  | 'story_points'
  | 'labels'
  | 'acceptance_criteria'
  | 'depends_on'
>;

/** New values for a ticket's fields, and the moves to make after setting them. */
export interface TicketEdit extends Partial<Fields> {
  toggle_todo?: number;
  remove_todo?: number;
  block?: string;
  unblock?: boolean;
  advance?: boolean;
  pass_stage?: string;
  send_back?: string;
}

/** Edits a ticket, unless it has changed since the revision `seen`. */
export async function editIfCurrent(
  store: TicketStore,
  id: string,
  seen: string,
  { send_back, ...edit }: TicketEdit,
  by?: string,
) {
  const change = (transaction: Transaction) => {
    requireCurrent(id, seen, revisionOf(store.folder.get(id).raw));
    const edited = transaction.edit(id, (ticket) => apply(edit, ticket, transaction));
    return send_back ? sendBackOrAsk(transaction, id, send_back) : edited;
  };
  return store.transact(change, { by });
}

/** Plans the tickets into a sprint, unless one has changed since its revision in `revisions`. */
export function planSprintIfCurrent(
  store: TicketStore,
  revisions: Record<string, string>,
  sprint: { id?: string; goal?: string },
) {
  for (const [id, seen] of Object.entries(revisions)) requireCurrent(id, seen, revisionOf(store.folder.get(id).raw));
  return planSprint(store, { ...sprint, ticketIds: Object.keys(revisions) });
}

function apply(edit: TicketEdit, ticket: Ticket, transaction: Transaction): void {
  const { toggle_todo, remove_todo, block, unblock, advance: advances, pass_stage, ...fields } = edit;
  if (fields.depends_on) fields.depends_on = checkDependencies(transaction, fields.depends_on, ticket.id);
  const { stage = null } = fields;
  changes.update(ticket, { ...fields, ...(isStage(stage) && { role: roleOf(stage) }) });
  if (toggle_todo !== undefined) changes.toggleTodo(ticket, toggle_todo);
  if (remove_todo !== undefined) changes.removeTodo(ticket, remove_todo);
  if (block) changes.block(ticket, block);
  if (unblock) changes.unblock(ticket);
  if (advances) advance(ticket);
  if (pass_stage) pass(ticket, pass_stage);
}
