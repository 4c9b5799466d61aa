import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import { type Bundle, bundleOf, findBundle } from '../workflows/archive.ts';
import { overview } from './overview.ts';
import { isFinished } from './standing.ts';

/** The finished task or feature that `name` means, or else all that are finished. */
export async function finishedBundles(
  project: Project,
  name: string | undefined,
  directory: string,
): Promise<Bundle[]> {
  const documents = new Documents(project.root);
  const { features, tasks } = await overview(project);
  const entries = [...features, ...tasks.filter(({ feature }) => !feature)];
  const finished = new Set(entries.filter((entry) => isFinished(entry) && !entry.attention).map(({ path }) => path));
  if (name === undefined) {
    const all = [...documents.features(), ...documents.tasks()];
    return all.filter(({ path }) => finished.has(path)).map((document) => bundleOf(documents, document));
  }
  const bundle = findBundle(documents, name, directory);
  if (finished.has(bundle.path)) return [bundle];
  const entry = entries.find(({ path }) => path === bundle.path);
  const step = entry?.attention === 'landed' ? 'Take it with `lemnos fleet accept`' : 'Finish it';
  throw new UsageError(
    'not-finished',
    `${bundle.path} is ${entry?.attention ?? entry?.state ?? 'not listed'}, and only finished work is archived. ${step} first.`,
  );
}
