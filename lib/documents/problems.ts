import { findCycle } from '../base/graph.ts';
import type { Documents } from './documents.ts';
import { canonicalId, type Named } from './names.ts';

export interface Problem {
  /** An error stops some command from working. A warning only costs precision. */
  level: 'error' | 'warning';
  message: string;
}

/** What is wrong with a project's tasks, plans and features. */
export function documentProblems(documents: Documents): Problem[] {
  const tasks = documents.tasks();
  documents.features();
  const warnings = [...clashes(documents.taskNames), ...clashes(documents.featureNames)];
  for (const task of tasks) {
    documents.orNothing(documents.planPath(task), () => documents.planOf(task));
    if (task.requirements.length === 0)
      warnings.push(`${task.path} has no Requirements section. Add one for the reviewer to judge by.`);
    if (task.parent && !documents.featureOf(task))
      warnings.push(
        `${task.path} does not say clearly which feature it belongs to. Put that file's path in its Parent Feature field.`,
      );
    for (const entry of documents.dependenciesOf(task).unresolved) {
      warnings.push(`${task.path} depends on "${entry}", which names no one task. If it is a task, give its id.`);
    }
  }
  const cycle = findCycle(tasks, (task) => documents.dependenciesOf(task).tasks);
  const errors = [...documents.unreadable.values()];
  if (cycle)
    errors.push(
      `These tasks wait for each other: ${cycle.map(({ stem }) => stem).join(' → ')}. Remove one dependency.`,
    );
  return [
    ...errors.map((message): Problem => ({ level: 'error', message })),
    ...warnings.map((message): Problem => ({ level: 'warning', message })),
  ];
}

function clashes(names: Named[]): string[] {
  const paths = new Map<string, string[]>();
  for (const { id, path } of names) if (id) paths.set(canonicalId(id), [...(paths.get(canonicalId(id)) ?? []), path]);
  return [...paths].flatMap(([id, sharing]) =>
    sharing.length > 1 ? `${sharing.join(' and ')} share the id ${id}. Renumber one, or name them by slug.` : [],
  );
}
