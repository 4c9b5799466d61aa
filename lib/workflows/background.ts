import type { Config } from '../base/config-schema.ts';
import { reachable } from '../base/graph.ts';
import { truncate } from '../base/text.ts';
import { resolveEntries } from '../documents/dependencies.ts';
import { digest } from '../documents/digest.ts';
import type { Documents } from '../documents/documents.ts';
import { archivePath } from '../documents/names.ts';
import type { Task } from '../documents/task.ts';
import { originalRequestIn } from './request.ts';

const MAX_PRIOR_TASKS = 10;
const RECENT_TASKS = 5;
/** Every prompt of every task of a feature carries this much of its request. */
const MAX_QUOTED_CHARS = 4000;

/** A document in a prompt. */
export interface Source {
  path: string;
  text: string;
}

export interface TaskSource extends Source {
  specifications: Source[];
  /** The words in which the user asked for the task's feature. */
  request?: string;
}

/** A task in full, with what the fleet's first two stages made of it, and the notes on its ticket. */
export function taskSource(task: Task, documents: Documents): TaskSource {
  const specifications = documents.specificationPaths(task).flatMap((path) => {
    const text = documents.read(path);
    return text ? { path, text } : [];
  });
  const request = originalRequestIn(documents.featureOf(task)?.text ?? '');
  return { path: task.path, text: task.text, specifications, request: request && truncate(request, MAX_QUOTED_CHARS) };
}

/** Digests of what a task builds on: its feature and that feature's architecture, then prior tasks and their plans. */
export function backgroundOf(task: Task, documents: Documents, tokens: Config['digestTokens']): Source[] {
  const feature = documents.featureOf(task);
  const prior = priorTasks(task, documents).flatMap((earlier) => {
    const isLive = documents.exists(earlier.path);
    const paths = isLive
      ? [earlier.path, documents.planPath(earlier)]
      : [earlier.path, documents.archive.planPath(earlier)].map(archivePath);
    return [digestOf(documents, paths[0], tokens.task), digestOf(documents, paths[1], tokens.plan)];
  });
  return [
    digestOf(documents, feature?.path, tokens.task),
    digestOf(documents, feature?.architecture, tokens.architecture),
    ...prior,
  ].flat();
}

/** Digests of the latest documents of a kind, so that a new one does not repeat or contradict them. */
export function recentDigests(documents: Documents, names: { path: string }[], tokens: number): Source[] {
  return names.slice(-RECENT_TASKS).flatMap(({ path }) => digestOf(documents, path, tokens));
}

function priorTasks(task: Task, documents: Documents): Task[] {
  const all = documents.tasks();
  const named = [
    ...reachable(task, (each) => documents.dependenciesOf(each).tasks),
    ...resolveEntries(task.priorNotes, task, documents.tasksWithArchived()).tasks,
  ];
  // A standalone task seldom names the ones before it, but usually continues them.
  const earlier = task.parent ? [] : all.slice(0, Math.max(0, all.indexOf(task))).filter(({ parent }) => !parent);
  return [...new Set([...named, ...earlier.slice(-RECENT_TASKS)])].slice(0, MAX_PRIOR_TASKS);
}

function digestOf(documents: Documents, path: string | undefined, tokens: number): Source[] {
  const text = path && documents.orNothing(path, () => documents.read(path));
  return text ? [{ path, text: digest(text, tokens) }] : [];
}
