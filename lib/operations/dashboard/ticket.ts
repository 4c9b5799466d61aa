import * as z from 'zod';
import { ticketDetails } from '../../queries/ticket.ts';
import { editIfCurrent, planSprintIfCurrent } from '../../tickets/checked-edits.ts';
import { STAGES } from '../../tickets/stages.ts';
import { openStore } from '../../tickets/store.ts';
import { PRIORITIES, STATUSES, TYPES } from '../../tickets/ticket.ts';
import { ticketProject } from '../ticket-project.ts';
import { text } from '../tickets/define.ts';
import { revision, uiOperation } from './define.ts';

const oneTicket = { project: ticketProject, ticket_id: z.string() };

export const ticket = uiOperation('ticket', {
  description: 'One ticket, with its revision, cost and latest job.',
  input: z.object(oneTicket),
  positional: ['ticket_id'],
  handler: ({ project: name, ticket_id }, { project, warn }) =>
    ticketDetails(openStore(project, { name, warn }), ticket_id),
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
    todo: z.object({ text, make: z.enum(['done', 'open', 'gone']) }),
    block: text.describe('the reason'),
    unblock: z.boolean(),
    advance: z.boolean(),
    pass_stage: text.describe('the reason'),
    send_back: text.describe('the reason'),
  })
  .partial();

export const editTicket = uiOperation('edit_ticket', {
  description: 'Change a ticket, unless someone else has since it was read.',
  input: Edit.extend({
    ...oneTicket,
    revision,
    seen: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('fields as they were read; only a change to one of these then refuses the edit'),
    by: z.string().optional(),
  }),
  positional: ['ticket_id'],
  handler: ({ project: name, ticket_id, revision, seen, by, ...edit }, { project, warn }) =>
    editIfCurrent(openStore(project, { name, warn }), ticket_id, seen ?? revision, edit, by),
});

export const planSprint = uiOperation('plan_sprint', {
  description: 'Start or extend a sprint, unless one of its tickets has changed since it was read.',
  input: z.object({
    project: ticketProject,
    sprint_id: text.optional(),
    goal: z.string().optional(),
    tickets: z.record(z.string(), z.string()).describe('the revision of each ticket, by its id'),
  }),
  handler: ({ project: name, sprint_id, goal, tickets }, { project, warn }) =>
    planSprintIfCurrent(openStore(project, { name, warn }), tickets, { id: sprint_id, goal }),
});
