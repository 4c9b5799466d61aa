import * as z from 'zod';
import { LemnosError, UsageError } from '../base/errors.ts';
import { dependenciesFirst } from '../base/graph.ts';
import { plural, today } from '../base/text.ts';
import { Documents } from '../documents/documents.ts';
import { companionPaths, type Feature } from '../documents/feature.ts';
import { jsonReply } from '../runs/json-reply.ts';
import type { Run } from '../runs/run.ts';
import { checkGraph, draftTasks, ProposedTask } from './feature-tasks.ts';
import { createDocuments } from './saving.ts';
import type { Workflow } from './workflow.ts';

const MAX_TASKS = 10;
const DecomposeReply = z.object({ tasks: z.array(ProposedTask).min(1).max(MAX_TASKS) });

/** /feature_decompose: an agent proposes the tasks; code checks their graph, numbers them and writes them. */
export const decomposeWorkflow: Workflow<{ feature: string }> = {
  name: 'decompose',
  version: 1,
  async run(run, input) {
    const { root } = run.project;
    const before = new Documents(root);
    const feature = before.findFeature(input.feature);
    const existing = await run.once('existing-tasks', () => before.tasksOf(feature).length);
    const files = existing ? [] : await writeTasks(run, before, feature);

    const documents = new Documents(root);
    const tasks = documents.tasksOf(feature);
    const [first] = dependenciesFirst(tasks, (task) => documents.dependenciesOf(task).tasks);
    const message = existing
      ? `${feature.path} has ${plural(existing, 'task')} already, so nothing was written. To start again, delete them and the summary.`
      : `Split "${feature.title}" into ${plural(tasks.length, 'task')}.`;
    return { outcome: 'passed', message, files, next: first && ['plan', documents.shortName(first.path)] };
  },
};

/** Refuses, before anything is spent, a feature whose summary could not be written. */
export function checkDecomposable(documents: Documents, feature: Feature): void {
  const summary = companionPaths(feature.id).decomposition;
  if (documents.exists(summary) && documents.tasksOf(feature).length === 0) {
    throw new UsageError(
      'summary-exists',
      `${summary} exists, but ${feature.path} has no tasks. Move or delete that summary first.`,
    );
  }
}

async function writeTasks(run: Run, before: Documents, feature: Feature): Promise<string[]> {
  const proposed = await run.ask('decompose', {
    role: 'planner',
    access: 'read',
    prompt() {
      const architecture = feature.architecture && {
        path: feature.architecture,
        text: before.read(feature.architecture),
      };
      return run.render('commands/feature_decompose', { feature, architecture, maxTasks: String(MAX_TASKS) });
    },
    reply(text) {
      const { tasks } = jsonReply(DecomposeReply)(text);
      checkGraph(tasks);
      return tasks;
    },
  });

  return createDocuments(run, (documents) => {
    if (documents.tasksOf(feature).length) {
      throw new LemnosError(
        'decomposed-meanwhile',
        `${feature.path} was given tasks during this run, so nothing was written.`,
      );
    }
    const tasks = draftTasks(documents, feature, proposed);
    const order = dependenciesFirst(tasks, ({ dependencies }) =>
      tasks.filter(({ id }) => dependencies.some((other) => other.id === id)),
    );
    const summary = run.render('templates/decomposition', { feature, tasks, order, created: today() });
    return [
      ...tasks.map(({ path, text }) => ({ path, text })),
      { path: companionPaths(feature.id).decomposition, text: summary },
    ];
  });
}
