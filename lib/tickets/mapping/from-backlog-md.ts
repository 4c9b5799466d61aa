// Backlog.md keeps one Markdown file for each task, in backlog/tasks.

import { join, posix } from 'node:path';
import * as z from 'zod';
import { listFolder } from '../../base/files.ts';
import { readDefinition } from '../../base/front-matter.ts';
import { paragraphs } from '../../base/text.ts';
import type { Documents } from '../../documents/documents.ts';
import { Markdown } from '../../documents/markdown.ts';
import { backlogSource } from '../sources.ts';
import { labelled, listOf, outlineBacklog, type States, scalar } from './backlog-data.ts';
import { coverage, documentList, type Outline } from './outline.ts';

/** As in `task-12.1 - Add-login.md`. */
const TASK_FILE = /^[a-z]+-(\d+(?:\.\d+)*) - .*\.md$/i;

const Fields = z.object({
  id: scalar,
  title: scalar,
  status: z.string().trim().toLowerCase().optional(),
  priority: z.enum(['low', 'medium', 'high']).catch('medium'),
  labels: listOf(scalar),
  dependencies: listOf(scalar),
  parent_task_id: scalar.nullish(),
});

const STATES: States = {
  'to do': 'open',
  'in progress': 'open',
  done: 'done',
  blocked: 'blocked',
  "won't do": 'skipped',
};

function isBacklogMdTask(path: string): boolean {
  return TASK_FILE.test(posix.basename(path));
}

/** `path` is a task's file, their folder, or the folder above that. Undefined when it holds no task. */
export function outlineBacklogMd(documents: Documents, path: string): Outline | undefined {
  const filesIn = (folder: string) => listFolder(join(documents.root, folder)).filter(isBacklogMdTask);
  const candidates = isBacklogMdTask(path) ? [posix.dirname(path)] : [path, posix.join(path, 'tasks')];
  const folder = candidates.find((each) => filesIn(each).length > 0);
  if (!folder) return undefined;

  const files = filesIn(folder).map((name) => {
    const file = posix.join(folder, name);
    return { file, ...readDefinition({ path: file, text: documents.readRaw(file) ?? '' }, Fields) };
  });
  // A project may have changed the prefix of its ids, so only their numbers are compared.
  const numberOf = (id = '') => /^(?:[a-z]+-)?([\d.]+)$/i.exec(id)?.[1] ?? id;
  const completed = filesIn(posix.join(folder, '../completed')).map((name) => TASK_FILE.exec(name)?.[1]);
  const tasks = files.map(({ file, id, title, status, priority, labels, dependencies, body }) => {
    const markdown = new Markdown(body.replace(/^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?/gm, ''));
    const textOf = (name: string) => markdown.section(name)?.text ?? '';
    const children = files.filter(({ parent_task_id }) => parent_task_id && numberOf(parent_task_id) === numberOf(id));
    const after = [...dependencies, ...children.map((child) => child.id)].map(numberOf);
    return {
      id: numberOf(id),
      title,
      status,
      priority,
      labels,
      description: paragraphs(
        textOf('Description'),
        labelled('Plan', textOf('Implementation Plan')),
        `${id} of ${folder}`,
      ),
      acceptance_criteria: markdown
        .items(markdown.section('Acceptance Criteria'))
        .map((text) => text.replace(/^#\d+ /, '')),
      documents: documentList({ backlog: file }),
      covers: coverage(file),
      after: after.filter((other) => !completed.includes(other)),
      tick: { path: file, edit: (raw: string) => raw.replace(/^status:[^\r\n]*/m, 'status: Done') },
    };
  });
  const outline = outlineBacklog('Backlog.md', folder, tasks, STATES);
  const named = files.find(({ file }) => file === path);
  if (!named) return outline;
  const source = backlogSource(folder, numberOf(named.id));
  return { ...outline, items: outline.items.filter((item) => item.source === source), isPartial: true };
}
