import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { withLock } from '../base/lock.ts';
import type { Project } from '../base/project.ts';
import type { Documents } from '../documents/documents.ts';
import { companionPaths, type Feature } from '../documents/feature.ts';
import { archivePath } from '../documents/names.ts';
import type { Task } from '../documents/task.ts';
import { projectLock } from '../runs/journal.ts';
import { update } from '../tickets/changes.ts';
import { documentSource } from '../tickets/sources.ts';
import { openStore } from '../tickets/store.ts';
import { isDone } from '../tickets/ticket.ts';

/** What is archived as one: a standalone task, or a feature with all its tasks. */
export interface Bundle {
  /** The path of the task or feature, outside the archive. */
  path: string;
  /** The paths of all its documents, outside the archive. */
  files: string[];
}

export interface Move {
  archived: boolean;
  dryRun: boolean;
  /** The paths of the tasks and features, outside the archive. */
  documents: string[];
  /** Where each file is now. */
  files: string[];
  tickets: string[];
}

/** The bundle that a name stands for. A task of a feature stands for nothing on its own. */
export function findBundle(documents: Documents, name: string, directory: string): Bundle {
  const found = documents.findTaskOrFeature(name, directory);
  const feature = 'parent' in found && documents.featureOf(found);
  if (feature) {
    throw new UsageError(
      'part-of-feature',
      `${found.path} belongs to ${feature.path}, and is archived and restored with it. Name the feature.`,
    );
  }
  return bundleOf(documents, found);
}

export function bundleOf(documents: Documents, document: Task | Feature): Bundle {
  const files = 'parent' in document ? filesOfTask(documents, document) : filesOfFeature(documents, document);
  return { path: document.path, files: [...new Set(files)].filter((path) => documents.exists(path)) };
}

/** Moves documents and their tickets into the archive or out of it. Nothing moves if a file is in the way. */
export function moveBundles(
  project: Project,
  bundles: Bundle[],
  { archived, dryRun }: Pick<Move, 'archived' | 'dryRun'>,
): Promise<Move> {
  const { root } = project;
  const paths = bundles.flatMap(({ files }) => files);
  const moves = paths.map((path) =>
    archived ? { from: path, to: archivePath(path) } : { from: archivePath(path), to: path },
  );
  // Numbering lists both folders, and would miss a file that moved between the two looks.
  return withLock(projectLock(root, 'numbering'), async () => {
    const clash = moves.find(({ to }) => existsSync(join(root, to)));
    if (clash) throw new UsageError('file-in-the-way', `${clash.to} exists already. Rename it, and try again.`);
    const tickets = await moveTickets(project, paths, { archived, dryRun });
    for (const { from, to } of dryRun ? [] : moves) {
      await mkdir(dirname(join(root, to)), { recursive: true });
      await rename(join(root, from), join(root, to));
    }
    return { archived, dryRun, documents: bundles.map(({ path }) => path), files: moves.map(({ to }) => to), tickets };
  });
}

function moveTickets(project: Project, paths: string[], { archived, dryRun }: Pick<Move, 'archived' | 'dryRun'>) {
  const store = openStore(project);
  const sources = new Set<string | null>(paths.map((path) => documentSource(store, path)));
  return store.transact(
    (transaction) => {
      const ids = transaction.all().flatMap(({ id, mapped_from }) => (sources.has(mapped_from) ? id : []));
      for (const id of ids) {
        // Others would wait for ever for an archived ticket that is still open.
        if (archived) transaction.edit(id, (ticket) => isDone(ticket) || update(ticket, { status: 'done' }));
      }
      return ids.map((id) => (archived ? transaction.archive(id) : transaction.restore(id)).id);
    },
    { dryRun },
  );
}

function filesOfTask(documents: Documents, task: Task): string[] {
  const planning = [documents.planPath(task), documents.architecturePath(task), documents.researchPath(task)];
  return [task.path, ...planning, ...documents.specificationPaths(task)];
}

function filesOfFeature(documents: Documents, feature: Feature): string[] {
  const { id, path, architecture, research, decomposition } = feature;
  const byId: string[] = Object.values(companionPaths(id));
  // A file that is named by the id alone may belong to another feature with that id.
  const isShared = documents.featureNames.some((other) => other.id === id && other.path !== path);
  const companions = [architecture, research, decomposition, ...byId].flatMap((file) =>
    file && !(isShared && byId.includes(file)) ? file : [],
  );
  return [...documents.tasksOf(feature).flatMap((task) => filesOfTask(documents, task)), ...companions, path];
}
