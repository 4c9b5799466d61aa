import * as z from 'zod';
import { readBoard } from '../../queries/board.ts';
import { ticketProject } from '../ticket-project.ts';
import { uiOperation } from './define.ts';

const optionalText = z.string().optional();
const Filters = z.object({
  search: optionalText.describe('words that the ticket must all hold'),
  sprint: optionalText,
  status: optionalText,
  stage: optionalText,
  priority: optionalText,
  type: optionalText,
  role: optionalText,
  label: optionalText,
  attention: z.boolean().optional().describe('only what needs a person'),
});

export const board = uiOperation('board', {
  description: 'The first tickets of each column. What needs a person comes first.',
  input: Filters.extend({
    project: ticketProject,
    columns: z.enum(['status', 'stage']).default('status').describe('by stage, finished tickets are left out'),
    archived: z.boolean().optional().describe('the archived tickets instead'),
    limit: z.int().min(1).default(30).describe('tickets in a column'),
  }),
  handler: (query, { project }) => readBoard(project, query),
});
