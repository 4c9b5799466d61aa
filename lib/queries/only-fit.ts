// Finds the task or feature that a command means when it is typed without one.

import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { listed } from '../base/text.ts';
import { overview, type TaskOverview } from './overview.ts';
import { isFinished } from './standing.ts';

type Preference<Item> = (item: Item) => boolean;

const isOpen = (task: TaskOverview) => !isFinished(task);
const hasPlan = ({ plan }: TaskOverview) => plan !== null;

/** For each kind of work, the tasks that fit it, the best fit first. */
const FITS = {
  plan: [(task) => isOpen(task) && (!hasPlan(task) || task.state === 'plan-short'), isOpen],
  'revise-plan': [(task) => isOpen(task) && hasPlan(task), hasPlan],
  implement: [(task) => isOpen(task) && (hasPlan(task) || task.codeScore !== null), isOpen],
  'implement-unplanned': [isOpen],
  steer: [({ state }) => state === 'code-short' || state === 'in-progress'],
} satisfies Record<string, Preference<TaskOverview>[]>;

/** The path of the only task that fits the work. */
export async function onlyTask(project: Project, work: keyof typeof FITS): Promise<string> {
  const { tasks } = await overview(project);
  return only(tasks, FITS[work], 'task', 'Write one with `lemnos task`.');
}

/** The path of the only feature that is not split into tasks yet. */
export async function onlyFeature(project: Project): Promise<string> {
  const { features } = await overview(project);
  const isWhole = ({ state }: { state: string }) => state === 'new';
  return only(features, [isWhole], 'feature', 'Write one with `lemnos feature`.');
}

function only<Item extends { id: string; path: string; title: string }>(
  items: Item[],
  preferences: Preference<Item>[],
  kind: string,
  hint: string,
): string {
  const fitting = preferences.map((fits) => items.filter(fits)).find(({ length }) => length) ?? items;
  const [match, ...others] = fitting;
  if (!match) throw new UsageError(`unknown-${kind}`, `There is no ${kind} yet. ${hint}`);
  if (others.length === 0) return match.path;
  const choices = fitting.map(({ id, title }) => `${id} (${title})`);
  throw new UsageError(`ambiguous-${kind}`, `Name the ${kind}. It could be ${listed(choices, 10)}.`);
}
