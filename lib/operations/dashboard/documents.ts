import * as z from 'zod';
import { listDocuments, readDocument } from '../../queries/documents.ts';
import { traceabilityRows } from '../../queries/traceability.ts';
import { openStore } from '../../tickets/store.ts';
import { ticketProject } from '../ticket-project.ts';
import { uiOperation } from './define.ts';

export const documents = uiOperation('documents', {
  description: 'Every feature and task with its standing, and the documents that belong to it.',
  input: z.object({}),
  handler: (_, { project }) => listDocuments(project),
});

export const document = uiOperation('document', {
  description: 'The Markdown of one feature, task or plan. No other file can be read.',
  input: z.object({ path: z.string().describe("from the project's root") }),
  positional: ['path'],
  handler: ({ path }, { project }) => readDocument(project.root, path),
});

export const trace = uiOperation('traceability', {
  description: 'Which ticket verifies which, with titles. Orphans come first.',
  input: z.object({ project: ticketProject, limit: z.int().min(1).default(100) }),
  handler: ({ project: name, limit }, { project, warn }) => traceabilityRows(openStore(project, { name, warn }), limit),
});
