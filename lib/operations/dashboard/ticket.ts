import * as z from 'zod';
import { readActuals } from '../../fleet/job/actuals.ts';
import { readJobRecord } from '../../fleet/job/records.ts';
import * as changes from '../../tickets/changes.ts';
import { sendBackOrAsk } from '../../tickets/clarification.ts';
import { checkDependencies } from '../../tickets/dependencies.ts';
import { advance, pass } from '../../tickets/moves.ts';
import { planSprint } from '../../tickets/sprints.ts';
import { isStage, roleOf, STAGES, stagesOnRoute } from '../../tickets/stages.ts';
import { openStore } from '../../tickets/store.ts';
import { PRIORITIES, STATUSES, type Ticket, TYPES } from '../../tickets/ticket.ts';
import type { Transaction } from '../../tickets/transaction.ts';
import { ticketProject } from '../ticket-project.ts';
import { text } from '../tickets/define.ts';
import { requireCurrent, revision, revisionOf, uiOperation } from './define.ts';

const oneTicket = { project: ticketProject, ticket_id: z.string() };

export const ticket = uiOperation('ticket', {
  description: 'One ticket, with its revision, cost and latest job.',
  input: z.object(oneTicket),
  positional: ['ticket_id'],
  handler({ project: name, ticket_id }, { project, warn }) {
    const store = openStore(project, { name, warn });
    const { ticket, raw } = store.folder.get(ticket_id);
    return {
      ...ticket,
      revision: revisionOf(raw),
      stages: ticket.stage ? stagesOnRoute(ticket) : [],
      usage: readActuals(ticket.comments) ?? null,
      job: readJobRecord(store.root, store.name, ticket.id) ?? null,
    };
  },
});

const Edit = z
  .object({
    title: text,
    description: z.string(),
    type: z.enum(TYPES),
    status: z.enum(STATUSES),
    priority: z.enum(PRIORITIES),
    stage: z.enum(STAGES).nullable().describe('also sets the role'),
    sprint: text.nullable(),
    story_points: z.int().min(0).max(9999),
    labels: z.array(text),
    acceptance_criteria: z.array(text),
    depends_on: z.array(text),
    toggle_todo: z.int().min(0),
    remove_todo: z.int().min(0),
    block: text.describe('the reason'),
    unblock: z.boolean(),
    advance: z.boolean(),
    pass_stage: text.describe('the reason'),
    send_back: text.describe('the reason'),
  })
  .partial();

export const editTicket = uiOperation('edit_ticket', {
  description: 'Change a ticket, unless someone else has since it was read.',
  input: Edit.extend({ ...oneTicket, revision, by: z.string().optional() }),
  positional: ['ticket_id'],
  async handler({ project: name, ticket_id, revision: seen, by, send_back, ...edit }, { project, warn }) {
    const store = openStore(project, { name, warn });
    const change = (transaction: Transaction) => {
      requireCurrent(ticket_id, seen, revisionOf(store.folder.get(ticket_id).raw));
      const edited = transaction.edit(ticket_id, (ticket) => apply(edit, ticket, transaction));
      return send_back ? sendBackOrAsk(transaction, ticket_id, send_back) : edited;
    };
    return store.transact(change, { by });
  },
});

function apply(edit: z.output<typeof Edit>, ticket: Ticket, transaction: Transaction): void {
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

export const planSeenSprint = uiOperation('plan_sprint', {
  description: 'Start or extend a sprint, unless one of its tickets has changed since it was read.',
  input: z.object({
    project: ticketProject,
    sprint_id: text.optional(),
    goal: z.string().optional(),
    tickets: z.record(z.string(), z.string()).describe('the revision of each ticket, by its id'),
  }),
  handler({ project: name, sprint_id, goal, tickets }, { project, warn }) {
    const store = openStore(project, { name, warn });
    for (const [id, seen] of Object.entries(tickets)) requireCurrent(id, seen, revisionOf(store.folder.get(id).raw));
    return planSprint(store, { id: sprint_id, goal, ticketIds: Object.keys(tickets) });
  },
});
