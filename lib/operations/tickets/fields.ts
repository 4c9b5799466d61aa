import * as z from 'zod';
import { block, update } from '../../tickets/changes.ts';
import { checkDependencies } from '../../tickets/dependencies.ts';
import { asWord } from '../../tickets/format/values.ts';
import { STAGES } from '../../tickets/stages.ts';
import { blankTicket, PRIORITIES, ROUTES, STATUSES, type Ticket, TYPES } from '../../tickets/ticket.ts';
import { oneTicket, text, ticketOperation } from './define.ts';
import { details, summary, ticketTable } from './present.ts';

/** One of `words`, in any letter case. */
function word<const Words extends readonly string[]>(words: Words) {
  return z.preprocess((value) => (typeof value === 'string' ? asWord(value) : value), z.enum(words)).optional();
}

const optionalText = z.string().optional();
const texts = z.array(z.string()).optional();
const words = texts.meta({ uniqueItems: true });
const status = word([...STATUSES, 'blocked']);

const fields = {
  description: optionalText,
  type: word(TYPES),
  role: text.optional(),
  stage: word(STAGES),
  route: word(ROUTES),
  model: optionalText.describe('provider/model'),
  priority: word(PRIORITIES),
  story_points: z.int().min(0).max(9999).optional(),
  acceptance_criteria: texts,
  labels: words,
  epic: optionalText,
  depends_on: words.describe('Ticket ids that must be done first'),
};

const clearable = Object.fromEntries(
  Object.entries({ ...fields, assignee: optionalText, sprint: optionalText }).map(([key, schema]) => [
    key,
    schema.nullable(),
  ]),
);

const create = ticketOperation('create', {
  description: 'Create a ticket in the product backlog.',
  input: { title: text, ...fields, id_prefix: optionalText, by: optionalText },
  run: (store, { id_prefix, by, ...input }) =>
    store.transact(
      (transaction) => {
        const depends_on = checkDependencies(transaction, input.depends_on ?? []);
        return transaction.create({ ...ticketFields(input), title: input.title, depends_on }, id_prefix);
      },
      { by },
    ),
  present: summary,
});

const get = ticketOperation('get', {
  description: 'Show one ticket.',
  input: { ticket_id: oneTicket.ticket_id },
  run: (store, { ticket_id }) => store.get(ticket_id),
  present: details,
});

const list = ticketOperation('list', {
  description: 'List the tickets that match every filter given.',
  input: {
    role: optionalText,
    status,
    sprint: optionalText,
    blocked: z.boolean().optional(),
    archived: z.boolean().optional().describe('Include the archive'),
  },
  run: (store, { role, status, sprint, blocked, archived }) =>
    store.folder
      .readAll({ archived })
      .filter(
        ({ fields: ticket }) =>
          (role ?? ticket.role) === ticket.role &&
          (sprint ?? ticket.sprint) === ticket.sprint &&
          (blocked ?? ticket.blocked) === ticket.blocked &&
          (status === 'blocked' ? ticket.blocked : (status ?? ticket.status) === ticket.status),
      ),
  present: (files) => ticketTable(files.map(({ fields }) => fields)),
});

const change = ticketOperation('update', {
  description: 'Change the fields given; null clears one.',
  input: { ...oneTicket, title: text.optional(), status, ...clearable },
  run: (store, { ticket_id, by, ...input }) =>
    store.transact(
      (transaction) =>
        transaction.edit(ticket_id, (ticket) => {
          const changes = ticketFields(input);
          changes.depends_on &&= checkDependencies(transaction, changes.depends_on, ticket.id);
          if (changes.status === 'blocked') {
            delete changes.status;
            block(ticket, ticket.blocker ?? 'no reason given');
          }
          update(ticket, changes);
        }),
      { by },
    ),
  present: summary,
});

/** The ticket's own fields among `input`, where null stands for the default. */
function ticketFields(input: object): Partial<Ticket> {
  const defaults = new Map(Object.entries(blankTicket()));
  const given = Object.entries(input).filter(([key, value]) => defaults.has(key) && value !== undefined);
  return Object.fromEntries(given.map(([key, value]) => [key, value ?? defaults.get(key)]));
}

export const fieldOperations = [create, get, list, change];
