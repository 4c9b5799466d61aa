import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { listFolder, portablePath } from '../../base/files.ts';
import { Documents } from '../../documents/documents.ts';
import { DOCUMENT_FOLDERS } from '../../documents/names.ts';
import { overview } from '../../queries/overview.ts';
import { openStore } from '../../tickets/store.ts';
import { traceability } from '../../tickets/traceability.ts';
import { ticketProject } from '../ticket-project.ts';
import { projectsBeside, uiOperation } from './define.ts';
import { liveTickets } from './remembering-folder.ts';

export const documents = uiOperation('documents', {
  description: 'Every feature and task with its standing, and the documents that belong to it.',
  input: z.object({}),
  handler(_, { project }) {
    const { features, tasks, warnings } = overview(project);
    const library = new Documents(project.root);
    const paths = documentPaths(project.root);
    const existing = new Set(paths);
    const besideFeature = new Map(
      library
        .features()
        .map(({ path, architecture, research, decomposition }) => [path, [architecture, research, decomposition]]),
    );
    const besideTask = new Map(
      library.tasks().map((task) => {
        const specifications = ['requirements', 'system'].map((stage) => library.specificationPath(task, stage));
        return [task.path, [...specifications, library.architecturePath(task), library.planPath(task)]];
      }),
    );
    const present = (candidates: (string | undefined)[] = []) =>
      candidates.flatMap((path) => (path && existing.has(path) ? path : []));
    return {
      features: features.map((feature) => ({ ...feature, companions: present(besideFeature.get(feature.path)) })),
      tasks: tasks.map((task) => ({ ...task, companions: present(besideTask.get(task.path)) })),
      paths,
      threshold: project.config.review.threshold,
      warnings,
    };
  },
});

export const document = uiOperation('document', {
  description: 'The Markdown of one feature, task or plan. No other file can be read.',
  input: z.object({ path: z.string().describe("from the project's root") }),
  positional: ['path'],
  handler({ path }, { project: { root } }) {
    const text = documentPaths(root).includes(path) ? new Documents(root).read(path) : undefined;
    if (text === undefined) {
      const folders = DOCUMENT_FOLDERS.join(', ');
      throw new UsageError('no-document', `${path} is not a document. Name a Markdown file in ${folders}.`);
    }
    return { path, text };
  },
});

export const trace = uiOperation('traceability', {
  description: 'Which ticket verifies which, with titles. Orphans come first.',
  input: z.object({ project: ticketProject, limit: z.int().min(1).default(100) }),
  handler({ project: name, limit }, { project, warn }) {
    const store = openStore(project, { name, warn });
    const tickets = liveTickets(store).map(({ ticket }) => ticket);
    const { matrix, orphan_definitions, orphan_verifications } = traceability(tickets);
    const orphans = new Set([...orphan_definitions, ...orphan_verifications]);
    const rows = matrix.map((row, index) => ({
      ...row,
      title: tickets[index]?.title ?? '',
      source: tickets[index]?.mapped_from ?? null,
      orphan: orphans.has(row.id),
    }));
    return {
      ...projectsBeside(store),
      total: rows.length,
      unverified: orphan_definitions.length,
      verifyingNothing: orphan_verifications.length,
      rows: rows.sort((a, b) => Number(b.orphan) - Number(a.orphan)).slice(0, limit),
    };
  },
});

/** The Markdown files in the document folders. A link that leads out of those folders is not one of them. */
function documentPaths(root: string): string[] {
  const staysInside = (path: string) => {
    try {
      return DOCUMENT_FOLDERS.includes(posix.dirname(portablePath(root, realpathSync(join(root, path)))));
    } catch {
      return false;
    }
  };
  return DOCUMENT_FOLDERS.flatMap((folder) => listFolder(join(root, folder)).map((file) => `${folder}/${file}`))
    .filter((path) => /\.md$/i.test(path))
    .filter(staysInside);
}
