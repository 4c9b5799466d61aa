import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/errors.ts';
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
  /** Names a todo by its text, which stays true when others are added or removed. */
  todo?: { text: string; make: 'done' | 'open' | 'gone' };
  block?: string;
  unblock?: boolean;
  advance?: boolean;
  pass_stage?: string;
  send_back?: string;
}

/** What the editor saw: the whole file by its revision, or only the fields that the edit rests on. */
export type Seen = string | Record<string, unknown>;

/** Edits a ticket, unless what was `seen` of it has changed since. */
export async function editIfCurrent(
  store: TicketStore,
  id: string,
  seen: Seen,
  { send_back, ...edit }: TicketEdit,
  by?: string,
) {
  const change = (transaction: Transaction) => {
    const { raw, ticket: current } = store.folder.get(id);
    if (typeof seen === 'string') requireCurrent(id, seen, revisionOf(raw));
    else requireSameFields(current, seen);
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

function requireSameFields(ticket: Ticket, seen: Record<string, unknown>): void {
  const changed = Object.keys(seen).filter((key) => !isDeepStrictEqual(ticket[key as keyof Ticket], seen[key]));
  if (changed.length)
    throw new UsageError(
      'stale',
      `The ${changed.join(', ')} of ${ticket.id} changed since you read it, so nothing was done. Look at it again.`,
    );
}

/** Does nothing when the todo is as wanted already. */
function changeTodo(ticket: Ticket, { text, make }: NonNullable<TicketEdit['todo']>): void {
  const index = ticket.todos.findIndex(
    (todo) => todo.text === text && (make === 'gone' || todo.done !== (make === 'done')),
  );
  if (index >= 0) (make === 'gone' ? changes.removeTodo : changes.toggleTodo)(ticket, index);
}

function apply(edit: TicketEdit, ticket: Ticket, transaction: Transaction): void {
  const { toggle_todo, remove_todo, todo, block, unblock, advance: advances, pass_stage, ...fields } = edit;
  if (fields.depends_on) fields.depends_on = checkDependencies(transaction, fields.depends_on, ticket.id);
  const { stage = null } = fields;
  changes.update(ticket, { ...fields, ...(isStage(stage) && { role: roleOf(stage) }) });
  if (toggle_todo !== undefined) changes.toggleTodo(ticket, toggle_todo);
  if (remove_todo !== undefined) changes.removeTodo(ticket, remove_todo);
  if (todo) changeTodo(ticket, todo);
  if (block) changes.block(ticket, block);
  if (unblock) changes.unblock(ticket);
  if (advances) advance(ticket);
  if (pass_stage) pass(ticket, pass_stage);
}
