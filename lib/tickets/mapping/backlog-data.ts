// What the backlogs that are data, and not prose, have in common.
import * as z from 'zod';
import { describeIssues, messageOf, UsageError } from '../../base/errors.ts';
import { backlogSource } from '../sources.ts';
import { coverage, documentList, type Outline, type WorkItem, workItem } from './outline.ts';

export const scalar = z.union([z.string(), z.number()], 'expected text').transform((value) => String(value).trim());
export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text?.trim() ?? '');

export function listOf<Item>(item: z.ZodType<Item>) {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item)).default([]);
}

/** `skipped` is done without the work. */
export type States = Record<string, WorkItem['state'] | 'skipped'>;

export interface BacklogTask extends Partial<Omit<WorkItem, 'state' | 'dependsOn'>> {
  id: string;
  title: string;
  /** In the backlog's own word. */
  status: string | null | undefined;
  /** The ids of the tasks that it waits for. */
  after: string[];
}

export function outlineBacklog(format: Outline['format'], file: string, tasks: BacklogTask[], states: States): Outline {
  const ids = new Set<string>();
  for (const { id } of tasks) {
    if (ids.has(id)) throw new UsageError('bad-backlog', `${file} has two tasks with the id ${id}. Change one.`);
    ids.add(id);
  }
  const known = new Map<unknown, States[string]>(Object.entries(states));
  const items = tasks.map(({ id, status, after, labels = [], ...fields }) => {
    const state = known.get(status) ?? 'open';
    return workItem({
      source: backlogSource(file, id),
      state: state === 'skipped' ? 'done' : state,
      labels: state === 'skipped' ? [...labels, 'skipped'] : labels,
      documents: documentList({ backlog: file }),
      covers: coverage(file),
      dependsOn: after.filter((other) => ids.has(other)).map((other) => backlogSource(file, other)),
      unresolved: after.filter((other) => !ids.has(other)),
      ...fields,
    });
  });
  const warnings = tasks
    .filter(({ status }) => status && !known.has(status))
    .map(({ id, status }) => `${id} has the unknown state "${status}", and counts as open.`);
  return { format, file, items, warnings };
}

/** Reads all of a backlog or none of it. `what` is the format, as in "a hepha backlog". */
export function parseBacklog<Data>(file: string, what: string, parse: () => Data): Data {
  try {
    return parse();
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error).split(/:?\n/)[0];
    throw new UsageError('bad-backlog', `${file} cannot be read as ${what}: ${cause}. Correct it.`);
  }
}

/** A part of a description, under its name. */
export function labelled(name: string, text: string): string | false {
  return text !== '' && `**${name}:**\n${text}`;
}
