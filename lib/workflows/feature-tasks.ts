import * as z from 'zod';
import { findCycle } from '../base/graph.ts';
import { oneLine, today } from '../base/text.ts';
import type { Documents } from '../documents/documents.ts';
import type { Feature } from '../documents/feature.ts';
import { featureTaskNamer, type Numbered } from '../documents/numbering.ts';
import { PRIORITIES, RISKS, SIZES } from '../documents/task.ts';
import { render } from '../documents/templates.ts';
import { InvalidReply } from '../runs/agent-step.ts';
import type { Source } from './background.ts';
import { choice, Text } from './replies.ts';
import { ResearchFacts, researchReason } from './research.ts';

/** A task of a feature, as a model proposes it. */
export const ProposedTask = z.object({
  title: Text,
  problem: Text,
  description: Text,
  requirements: z.array(Text).min(1),
  outcome: Text,
  phase: z.coerce.number().int().min(1).max(99),
  priority: choice(PRIORITIES),
  risk: choice(RISKS),
  size: choice(SIZES).optional().catch(undefined),
  files: z.array(Text),
  dependsOn: z.array(Text),
  research: ResearchFacts,
  ui: z.boolean().catch(false),
});
export type ProposedTask = z.output<typeof ProposedTask>;

export type DraftedTask = ProposedTask & Numbered & Source & { dependencies: Numbered[] };

/** Refuses tasks that share a title, depend on an unknown one, or wait for each other. */
export function checkGraph(tasks: ProposedTask[]): void {
  for (const task of tasks) {
    if (titled(tasks, task.title) !== task) throw new InvalidReply(`Two tasks have the title "${task.title}".`);
    const unknown = task.dependsOn.find((title) => !titled(tasks, title));
    if (unknown) throw new InvalidReply(`"${task.title}" depends on "${unknown}", which is not the title of any task.`);
  }
  const cycle = findCycle(tasks, (task) => dependenciesAmong(tasks, task));
  if (cycle)
    throw new InvalidReply(`The dependencies form a cycle: ${cycle.map(({ title }) => `"${title}"`).join(' → ')}.`);
}

/** Numbers the tasks and renders their files. */
export function draftTasks(documents: Documents, feature: Feature, proposed: ProposedTask[]): DraftedTask[] {
  const nameFor = featureTaskNamer(documents, feature.id);
  const named = proposed
    .toSorted((a, b) => a.phase - b.phase)
    .map((task) => ({ ...task, ...nameFor(task.phase, task.title) }));
  return named.map((task) => {
    const dependencies = dependenciesAmong(named, task);
    const data = { ...task, dependencies, feature, created: today(), researchReason: researchReason(task.research) };
    return { ...task, dependencies, text: render(documents.root, 'templates/feature-task', data) };
  });
}

export function dependenciesAmong<Task extends ProposedTask>(tasks: Task[], { dependsOn }: Task): Task[] {
  return [...new Set(dependsOn.flatMap((title) => titled(tasks, title) ?? []))];
}

function titled<Task extends { title: string }>(tasks: Task[], title: string): Task | undefined {
  const key = (text: string) => oneLine(text).toLowerCase();
  return tasks.find((task) => key(task.title) === key(title));
}
