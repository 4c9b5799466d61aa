import * as z from 'zod';
import * as changes from '../../tickets/changes.ts';
import { claimNext } from '../../tickets/claims.ts';
import { sendBackOrAsk } from '../../tickets/clarification.ts';
import { advance, pass, reportHorizontal } from '../../tickets/moves.ts';
import { ARTIFACT_KINDS } from '../../tickets/ticket.ts';
import { editOperation, oneTicket, text, ticketOperation } from './define.ts';
import { summary } from './present.ts';

const index = { index: z.int().min(0).max(99_999).describe('From 0') };
const reason = { reason: text };

export const workOperations = [
  ticketOperation('claim', {
    description: "Take a role's next unblocked sprint-backlog ticket whose dependencies are done; null if none.",
    input: { role: text, status: z.literal('sprint-backlog').optional(), by: oneTicket.by },
    run: (store, { role, by }) => claimNext(store, role, by),
    present: (ticket, { role }) => (ticket ? summary(ticket) : `No planned ticket is free for the role ${role}.`),
  }),
  editOperation('release', 'Give a claimed ticket back.', {}, (ticket, { by }) => changes.release(ticket, by)),
  editOperation('set_blocked', 'Block a ticket.', { blocker: text }, (ticket, { blocker }) =>
    changes.block(ticket, blocker),
  ),
  editOperation('clear_blocked', 'Unblock a ticket.', {}, changes.unblock),
  editOperation('add_comment', 'Comment on a ticket.', { comment: text }, (ticket, { comment }) =>
    changes.addComment(ticket, comment),
  ),
  editOperation(
    'add_artifact',
    'Record a result of the work.',
    { kind: z.enum(ARTIFACT_KINDS), ref: text, note: z.string().optional() },
    (ticket, { kind, ref, note }) => changes.addArtifact(ticket, kind, ref, note),
  ),
  editOperation('remove_artifact', 'Remove an artifact.', index, (ticket, { index }) =>
    changes.removeArtifact(ticket, index),
  ),
  editOperation(
    'add_todo',
    'Add a todo.',
    { text: text.refine((value) => !/[\r\n]/.test(value), 'must be one line'), done: z.boolean().optional() },
    (ticket, { text, done }) => changes.addTodo(ticket, text, done),
  ),
  editOperation('toggle_todo', 'Tick or untick a todo.', index, (ticket, { index }) =>
    changes.toggleTodo(ticket, index),
  ),
  editOperation('remove_todo', 'Remove a todo.', index, (ticket, { index }) => changes.removeTodo(ticket, index)),
  editOperation('advance', 'Move an in-review or done ticket to the next stage on its route.', {}, advance),
  ticketOperation('send_back', {
    description: 'Move back one stage and block. A reason starting "clarification:" asks upstream instead.',
    input: { ...oneTicket, ...reason },
    run: (store, { ticket_id, by, reason }) =>
      store.transact((transaction) => sendBackOrAsk(transaction, ticket_id, reason), { by }),
    present: summary,
  }),
  editOperation('pass_stage', 'Move on from a stage that needs no work.', reason, (ticket, { reason }) =>
    pass(ticket, reason),
  ),
  editOperation('report_horizontal', 'Move to the paired stage across the V and block.', reason, (ticket, { reason }) =>
    reportHorizontal(ticket, reason),
  ),
  ticketOperation('archive', {
    description: 'Move a ticket out of the lists. It still counts as a dependency.',
    input: oneTicket,
    async run(store, { ticket_id, by }, { project, signal, warn }) {
      const ticket = await store.transact((transaction) => transaction.archive(ticket_id), { by });
      // Imported on demand, so that the other ticket commands do not load the fleet.
      await (await import('../../fleet/job/closed-tickets.ts')).removeLeftovers(project, { signal, warn });
      return ticket;
    },
    present: summary,
  }),
  ticketOperation('restore', {
    description: 'Take a ticket out of the archive.',
    input: oneTicket,
    run: (store, { ticket_id, by }) => store.transact((transaction) => transaction.restore(ticket_id), { by }),
    present: summary,
  }),
];
