import type { Documents } from './documents.ts';
import { isFeatureName } from './feature.ts';
import { canonicalId, FEATURE_FOLDER, type Named, nextId, parseName, slugify, TASK_FOLDER } from './names.ts';

export type Numbered = Named & { id: string };

export function nextTaskName(documents: Documents, title: string): Numbered {
  // Tasks of a feature once had plain ids too, and only their Parent Feature field tells them apart.
  const ofFeatures = new Set(documents.tasksWithArchived().flatMap(({ path, parent }) => (parent ? path : [])));
  const plain = usedTaskNames(documents).filter((name): name is Numbered => /^\d+$/.test(name.id ?? ''));
  const standalone = plain.filter(({ path }) => !ofFeatures.has(path)).map(({ id }) => id);
  const taken = new Set(plain.map(({ id }) => canonicalId(id)));
  let id = nextId(standalone, '0010');
  while (taken.has(canonicalId(id))) id = nextId([id], id);
  return numbered(TASK_FOLDER, id, slugify(title, 'task'));
}

export function nextFeatureName(documents: Documents, title: string): Numbered {
  const id = nextId(
    [...documents.archive.featureNames, ...documents.featureNames].map((name) => name.id),
    '100',
  );
  const slug = slugify(title, 'feature');
  // A feature called "Progress" must not take the name of its own progress file.
  return numbered(FEATURE_FOLDER, id, isFeatureName(numbered(FEATURE_FOLDER, id, slug)) ? slug : `${slug}-feature`);
}

/** Hands out `<feature>_<phase>_<10, 20, …>`, after those that the feature has already. */
export function featureTaskNamer(documents: Documents, featureId: string): (phase: number, title: string) => Numbered {
  const ids = usedTaskNames(documents).flatMap(({ id }) => id ?? []);
  return (phase, title) => {
    const prefix = `${featureId}_${phase}_`;
    const used = ids.filter((id) => id.startsWith(prefix)).map((id) => id.slice(prefix.length));
    const id = prefix + nextId(used, '10');
    ids.push(id);
    return numbered(TASK_FOLDER, id, slugify(title, 'task'));
  };
}

/** An archived task keeps its number for good. */
function usedTaskNames({ archive, taskNames }: Documents): Named[] {
  return [...archive.taskNames, ...taskNames];
}

function numbered(folder: string, id: string, slug: string): Numbered {
  return { ...parseName(folder, `${id}-${slug}.md`), id };
}
