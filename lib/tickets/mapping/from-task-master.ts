// Task Master's tasks.json: one list of tasks, or one under each tag.

import * as z from 'zod';
import { withJsoncValue } from '../../base/jsonc-edit.ts';
import { paragraphs } from '../../base/text.ts';
import {
  type BacklogTask,
  labelled,
  listOf,
  optionalText,
  outlineBacklog,
  parseBacklog,
  type States,
  scalar,
} from './backlog-data.ts';
import type { Outline } from './outline.ts';

const Subtask = z.object({
  id: scalar,
  title: scalar,
  description: optionalText,
  details: optionalText,
  testStrategy: optionalText,
  status: z.string().trim().toLowerCase().default('pending'),
  dependencies: listOf(scalar),
});
const Task = Subtask.extend({
  priority: z.enum(['low', 'medium', 'high', 'critical']).catch('medium'),
  subtasks: listOf(Subtask),
});
const List = z.object({ tasks: z.array(Task) });

const STATES: States = {
  pending: 'open',
  'in-progress': 'open',
  review: 'open',
  done: 'done',
  completed: 'done',
  cancelled: 'skipped',
  deferred: 'blocked',
  blocked: 'blocked',
};

/** The tag that a file without tags gets when Task Master upgrades it. */
const MAIN_TAG = 'master';

export function isTaskMaster(file: string, data: string): boolean {
  const hasKeys = ['tasks', 'status', 'dependencies'].every((key) => data.includes(`"${key}"`));
  return file.endsWith('.json') && hasKeys && !data.includes('"depends_on"');
}

export function outlineTaskMaster(file: string, data: string): Outline {
  const lists = parseBacklog(file, "Task Master's tasks", () => {
    const json = JSON.parse(data);
    if (Array.isArray(json.tasks)) return [{ tag: MAIN_TAG, key: [], ...List.parse(json) }];
    return Object.entries(z.record(z.string(), List).parse(json)).map(([tag, list]) => ({ tag, key: [tag], ...list }));
  });
  const tasks = lists.flatMap(({ tag, key, tasks }) =>
    tasks.map((task, index) => toBacklogTask(file, tag, task, [...key, 'tasks', index])),
  );
  return outlineBacklog('Task Master', file, tasks, STATES);
}

/** A task is one ticket, and its subtasks are that ticket's todos. `key` leads to the task in the JSON. */
function toBacklogTask(file: string, tag: string, task: z.output<typeof Task>, key: (string | number)[]): BacklogTask {
  const { id, title, status, priority, dependencies, subtasks } = task;
  const inTag = (name: string) => (tag === MAIN_TAG ? name : `${tag}/${name}`);
  const isOpen = (subtask: { status: string }) => !['done', 'skipped'].includes(STATES[subtask.status] ?? 'open');
  // A subtask names its siblings by a bare number, and another task's subtask as `4.1`.
  const named = [
    ...dependencies,
    ...subtasks.flatMap((each) => each.dependencies.filter((name) => name.includes('.'))),
  ];
  const others = new Set(named.map((name) => name.replace(/\..*/, '')).filter((other) => other !== id));
  const statusKeys = [key, ...subtasks.flatMap((each, index) => (isOpen(each) ? [[...key, 'subtasks', index]] : []))];
  return {
    id: inTag(id),
    title,
    status,
    priority,
    description: paragraphs(
      describe(task),
      ...subtasks.filter(isOpen).map((each) => labelled(`${id}.${each.id} ${each.title}`, describe(each))),
      `${inTag(id)} of ${file}`,
    ),
    labels: tag === MAIN_TAG ? [] : [tag],
    todos: subtasks.map((each) => ({ text: each.title, done: !isOpen(each) })),
    after: [...others].map(inTag),
    tick: {
      path: file,
      edit: (raw) => statusKeys.reduce((text, each) => withJsoncValue(text, [...each, 'status'], 'done'), raw),
    },
  };
}

function describe({ description, details, testStrategy }: z.output<typeof Subtask>): string {
  return paragraphs(description, details, labelled('Test strategy', testStrategy));
}
