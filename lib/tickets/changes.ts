// Small changes to one ticket, to combine inside `store.edit`. The history strings are read by other tools.
import { UsageError } from '../base/errors.ts';
import { oneLine, plural } from '../base/text.ts';
import { type Artifact, isDone, now, type Ticket } from './ticket.ts';

export function log(ticket: Ticket, action: string): void {
  ticket.history.push({ ts: now(), action, by: null });
}

/** Sets the fields, and names them in the history. */
export function update(ticket: Ticket, fields: Partial<Ticket>): void {
  const keys = Object.keys(fields);
  if (fields.stage && fields.stage !== ticket.stage) log(ticket, `moved to ${fields.stage}`);
  Object.assign(ticket, fields);
  if (keys.length) log(ticket, `updated:${keys.join(',')}`);
}

export function addComment(ticket: Ticket, text: string): void {
  ticket.comments.push({ ts: now(), by: null, text });
}

export function addArtifact(ticket: Ticket, kind: Artifact['kind'], ref: string, note?: string | null): void {
  ticket.artifacts.push({ kind, ref, note: note ?? null, by: null, ts: now() });
  log(ticket, `artifact:${kind}:${ref}`);
}

export function removeArtifact(ticket: Ticket, index: number): void {
  const { kind, ref } = itemAt(ticket, ticket.artifacts, index, 'artifact');
  ticket.artifacts.splice(index, 1);
  log(ticket, `artifact removed:${kind}:${ref}`);
}

export function addTodo(ticket: Ticket, text: string, done = false): void {
  ticket.todos.push({ text: oneLine(text), done });
  log(ticket, `todo_added:${oneLine(text)}`);
}

export function toggleTodo(ticket: Ticket, index: number): void {
  const todo = itemAt(ticket, ticket.todos, index, 'todo');
  todo.done = !todo.done;
  log(ticket, `todo_toggled:${index}`);
}

export function removeTodo(ticket: Ticket, index: number): void {
  const { text } = itemAt(ticket, ticket.todos, index, 'todo');
  ticket.todos.splice(index, 1);
  log(ticket, `todo_removed:${text}`);
}

export function block(ticket: Ticket, blocker: string, action = `blocked:${blocker}`): void {
  if (isDone(ticket)) {
    throw new UsageError('wrong-status', `${ticket.id} is done, so it cannot be blocked. Change its status first.`);
  }
  Object.assign(ticket, { blocked: true, blocker });
  log(ticket, action);
}

export function unblock(ticket: Ticket): void {
  Object.assign(ticket, { blocked: false, blocker: null });
  log(ticket, 'unblocked');
}

export function claim(ticket: Ticket, who: string): void {
  Object.assign(ticket, { status: 'in-progress', assignee: who });
  log(ticket, `claimed by ${who}`);
}

export function release(ticket: Ticket, by = '?'): void {
  requireStatus(ticket, 'be released', ['sprint-backlog', 'in-progress']);
  Object.assign(ticket, { status: 'sprint-backlog', assignee: null });
  log(ticket, `released by ${by}`);
}

export function requireStatus({ id, status }: Ticket, action: string, allowed: string[]): void {
  if (allowed.includes(status)) return;
  const cause = `${id} is ${status}, and can ${action} only from ${allowed.join(' or ')}`;
  throw new UsageError('wrong-status', `${cause}. Update its status first.`);
}

function itemAt<T>({ id }: Ticket, items: T[], index: number, noun: string): T {
  const item = items[index];
  if (item) return item;
  throw new UsageError('bad-index', `${id} has ${plural(items.length, noun)}, and none at ${index}. Count from 0.`);
}
