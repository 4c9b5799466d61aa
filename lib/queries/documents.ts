import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { listFolder, portablePath } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import { DOCUMENT_FOLDERS } from '../documents/names.ts';
import { overview } from './overview.ts';

export async function listDocuments(project: Project) {
  const { features, tasks, warnings } = await overview(project);
  const documents = new Documents(project.root);
  const paths = documentPaths(project.root);
  const existing = new Set(paths);
  const besideFeature = new Map(
    documents
      .features()
      .map(({ path, architecture, research, decomposition }) => [path, [architecture, research, decomposition]]),
  );
  const besideTask = new Map(
    documents.tasks().map((task) => {
      const specifications = ['requirements', 'system'].map((stage) => documents.specificationPath(task, stage));
      return [task.path, [...specifications, documents.architecturePath(task), documents.planPath(task)]];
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
}

export function readDocument(root: string, path: string) {
  const text = documentPaths(root).includes(path) ? new Documents(root).read(path) : undefined;
  if (text === undefined) {
    const folders = DOCUMENT_FOLDERS.join(', ');
    throw new UsageError('no-document', `${path} is not a document. Name a Markdown file in ${folders}.`);
  }
  return { path, text };
}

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
