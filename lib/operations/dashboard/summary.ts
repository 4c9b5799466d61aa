import * as z from 'zod';
import { readInbox } from '../../queries/inbox.ts';
import { projectSummary } from '../../queries/summary.ts';
import { uiOperation } from './define.ts';

export const summary = uiOperation('summary', {
  description: 'How much is going on, and the permission requests that wait.',
  input: z.object({}),
  handler: (_, { project }) => projectSummary(project),
});

export const inbox = uiOperation('inbox', {
  description: 'What waits for a person: questions, blocked tickets and work that fell short.',
  input: z.object({}),
  handler: (_, { project }) => readInbox(project),
});
