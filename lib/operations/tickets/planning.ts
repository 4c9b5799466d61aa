import * as z from 'zod';
import { plural } from '../../base/text.ts';
import { inClaimOrder } from '../../tickets/claims.ts';
import { readinessOfFiles } from '../../tickets/readiness.ts';
import { closeSprint, planSprint } from '../../tickets/sprints.ts';
import { traceability } from '../../tickets/traceability.ts';
import { text, ticketOperation } from './define.ts';
import { readinessTable, ticketTable, traceTable } from './present.ts';

export const planningOperations = [
  ticketOperation('backlog', {
    description: 'List the product backlog in claim order.',
    input: {},
    run: (store) => inClaimOrder(store.all().filter(({ status }) => status === 'product-backlog')),
    present: ticketTable,
  }),
  ticketOperation('plan_sprint', {
    description: 'Start or extend a sprint. Its tickets can then be claimed.',
    input: {
      sprint_id: text.optional(),
      ticket_ids: z.array(z.string()).optional().meta({ uniqueItems: true }),
      goal: z.string().optional(),
    },
    run: (store, { sprint_id, ticket_ids, goal }) => planSprint(store, { id: sprint_id, ticketIds: ticket_ids, goal }),
    present: ({ id }, { ticket_ids = [] }) => `Planned ${plural(ticket_ids.length, 'ticket')} into ${id}.`,
  }),
  ticketOperation('close_sprint', {
    description: 'Close a sprint. Unfinished tickets return to the product backlog.',
    input: { sprint_id: text },
    run: (store, { sprint_id }) => closeSprint(store, sprint_id),
    present: ({ sprint, returned_to_backlog: ids }) =>
      `Closed ${sprint.id}. Back in the product backlog: ${ids.join(', ') || 'nothing'}.`,
  }),
  ticketOperation('readiness', {
    description: 'Say which tickets can start, and what holds up the others.',
    input: {},
    run: (store) => readinessOfFiles(store.folder.readAll({ archived: true })),
    present: readinessTable,
  }),
  ticketOperation('traceability', {
    description: 'Show which ticket verifies which, and the orphans.',
    input: {},
    run: (store) => traceability(store.all()),
    present: traceTable,
  }),
];
