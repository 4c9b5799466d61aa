import { UsageError } from '../../base/errors.ts';
import { paragraphs } from '../../base/text.ts';
import type { Documents } from '../../documents/documents.ts';
import type { Feature } from '../../documents/feature.ts';
import { isSmallAndSafe, type Task } from '../../documents/task.ts';
import { coverage, documentList, type Outline, type WorkItem, workItem } from './outline.ts';

/** Outlines one task. With `force`, a plan that fell short of the gate counts like any other. */
export function outlineTask(documents: Documents, task: Task, force: boolean): Outline {
  const warnings: string[] = [];
  return { format: 'task', file: task.path, items: [taskItem(documents, task, force, warnings)], warnings };
}

export function outlinePlan(documents: Documents, path: string, force: boolean): Outline {
  const owns = (task: Task) => [documents.planPath(task), documents.architecturePath(task)].includes(path);
  const task = documents.tasks().find(owns);
  if (!task) throw new UsageError('no-task', `${path} is the plan of no task. Give it the file name of its task.`);
  return { ...outlineTask(documents, task, force), format: 'plan', file: path };
}

export function outlineFeature(documents: Documents, feature: Feature, force: boolean): Outline {
  const warnings: string[] = [];
  const items = documents.tasksOf(feature).map((task) => taskItem(documents, task, force, warnings));
  if (items.length === 0) warnings.push(`${feature.path} has no tasks. Run /feature_decompose, then map it again.`);
  for (const [path, cause] of documents.unreadable) warnings.push(`${path} was left out: ${cause}`);
  const { path, architecture, research, decomposition } = feature;
  const epic = workItem({
    source: path,
    title: feature.title,
    description: paragraphs(feature.problem, feature.description),
    acceptance_criteria: feature.requirements,
    labels: ['epic'],
    documents: documentList({ feature: path, architecture, research, decomposition }),
    dependsOn: items.map(({ source }) => source),
  });
  return { format: 'feature', file: path, epic, items, warnings };
}

function taskItem(documents: Documents, task: Task, force: boolean, warnings: string[]): WorkItem {
  const plan = documents.planOf(task);
  const architecture = [documents.architecturePath(task)].find((path) => documents.exists(path));
  const feature = documents.featureOf(task);
  const { tasks: dependencies, unresolved } = documents.dependenciesOf(task);
  const fellShort = plan?.review?.outcome === 'below-threshold' && !force;
  if (fellShort) {
    warnings.push(`${plan.path} fell short of the gate at ${plan.review?.score}, so it covers nothing. Use --force.`);
  }
  return workItem({
    source: task.path,
    title: task.title,
    description: paragraphs(task.problem, task.description, task.outcome && `**Expected outcome:**\n${task.outcome}`),
    priority: task.priority ?? 'medium',
    state: task.closed ? 'done' : 'open',
    acceptance_criteria: task.requirements,
    files: task.files,
    todos: plan?.checklist.map(({ text, done }) => ({ text, done })) ?? [],
    documents: documentList({
      task: task.path,
      architecture,
      plan: plan?.path,
      feature: feature?.path,
      'feature architecture': feature?.architecture,
    }),
    covers: coverage(task.path, architecture, fellShort ? undefined : plan?.path),
    skipsPlanning: !plan && isSmallAndSafe(task) ? 'the task is small and low-risk' : undefined,
    plan,
    epic: feature?.path,
    // An archived task is finished, and may never have had a ticket.
    dependsOn: dependencies.map(({ path }) => path).filter((path) => documents.exists(path)),
    unresolved,
  });
}
