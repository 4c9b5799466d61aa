import * as z from 'zod';
import { projectSummary } from '../../queries/summary.ts';
import { uiOperation } from './define.ts';

export const summary = uiOperation('summary', {
  description: 'How much is going on, and the permission requests that wait.',
  input: z.object({}),
  handler: (_, { project }) => projectSummary(project),
});
