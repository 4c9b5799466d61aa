import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import { describeIssues, messageOf, UsageError } from '../../base/errors.ts';
import type { Markdown } from '../../documents/markdown.ts';
import { backlogSource } from '../sources.ts';
import { coverage, documentList, type Outline, paragraphs, type WorkItem, workItem } from './outline.ts';

const scalar = z.union([z.string(), z.number()], 'expected text').transform((value) => String(value).trim());
// YAML reads `- exit code: 0` as a map, and version 2 has `{ id, given, when, then }`.
const criterion = z.union([scalar, z.record(z.string(), z.unknown()).transform(sentence)]);

function listOf(item: z.ZodType<string>) {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item)).default([]);
}

const Backlog = z.object({
  requirement: z.string().nullish(),
  tasks: z.array(
    z.object({
      id: scalar,
      title: scalar,
      description: z.string().nullish(),
      state: z.string().trim().toLowerCase().nullish(),
      depends_on: listOf(scalar),
      acceptance: listOf(criterion),
      risk: z.string().toLowerCase().nullish(),
      files_hint: listOf(scalar),
    }),
  ),
});

const STATES = new Map<unknown, WorkItem['state']>([
  ['todo', 'open'],
  ['doing', 'open'],
  ['review', 'open'],
  ['done', 'done'],
  ['skipped', 'done'],
  ['blocked', 'blocked'],
]);

/** The fenced block of a backlog.md that holds its tasks. */
export function fencedBacklog({ nodes }: Markdown): string | undefined {
  return nodes.flatMap((node) => (node.type === 'code' ? node.value : [])).find(looksLikeBacklog);
}

export function looksLikeBacklog(data: string): boolean {
  return /^tasks:|"tasks"\s*:\s*\[/m.test(data);
}

/** Outlines a hepha backlog from `data`, which is YAML or JSON. */
export function outlineHepha(file: string, data: string, requirementField?: string): Outline {
  const { tasks, requirement = requirementField } = parseBacklog(file, data);
  const ids = new Set<string>();
  for (const { id } of tasks) {
    if (ids.has(id)) throw new UsageError('bad-backlog', `${file} has two tasks with the id ${id}. Change one.`);
    ids.add(id);
  }
  const items = tasks.map((task) =>
    workItem({
      source: backlogSource(file, task.id),
      title: task.title,
      description: paragraphs(task.description ?? '', `${task.id} of ${requirement ?? file}`),
      state: STATES.get(task.state) ?? 'open',
      acceptance_criteria: task.acceptance,
      labels: [...(task.risk ? [`risk-${task.risk}`] : []), ...(task.state === 'skipped' ? ['skipped'] : [])],
      files: task.files_hint,
      documents: documentList({ backlog: file }),
      covers: coverage(file),
      dependsOn: task.depends_on.filter((id) => ids.has(id)).map((id) => backlogSource(file, id)),
      unresolved: task.depends_on.filter((id) => !ids.has(id)),
    }),
  );
  const warnings = tasks
    .filter(({ state }) => state && !STATES.has(state))
    .map(({ id, state }) => `${id} has the unknown state "${state}", and counts as open.`);
  return { format: 'hepha', file, items, warnings };
}

function parseBacklog(file: string, data: string): z.output<typeof Backlog> {
  try {
    return Backlog.parse(parseYaml(data, { logLevel: 'error' }));
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error).split(/:?\n/)[0];
    throw new UsageError('bad-backlog', `${file} cannot be read as a hepha backlog: ${cause}. Correct it.`);
  }
}

function sentence(parts: Record<string, unknown>): string {
  if (!('then' in parts))
    return Object.entries(parts)
      .map(([key, value]) => `${key}: ${value}`)
      .join(', ');
  const clauses = ['given', 'when', 'then'].flatMap((key) => (parts[key] ? `${key} ${parts[key]}` : [])).join(', ');
  return clauses.replace(/^./, (first) => first.toUpperCase());
}
