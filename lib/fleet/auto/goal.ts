import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { Documents } from '../../documents/documents.ts';
import { matchExactly } from '../../documents/references.ts';
import { mapToTickets } from '../../tickets/mapping/map-to-tickets.ts';
import { openStore } from '../../tickets/store.ts';

/** The file that the goal names, if it is a path or a feature's id. One that cannot become tickets is refused here. */
export async function fileNamedBy(
  goal: string,
  name: string | undefined,
  { project, directory }: { project: Project; directory: string },
): Promise<string | undefined> {
  const documents = new Documents(project.root);
  const isFeatureId =
    /^\d+$/.test(goal) || matchExactly(documents.featureNames, goal).some(({ stem }) => stem === goal);
  const file = isFeatureId ? documents.findFeature(goal).path : documents.locate(goal, directory);
  if (!file && /^\S+\.(?:md|json)$/i.test(goal))
    throw new UsageError('no-file', `There is no file ${goal}. Check the path, or describe the goal in words.`);
  if (file) await mapToTickets(openStore(project, { name }), file, { root: project.root, dryRun: true });
  return file;
}
