// The issues.jsonl that beads exports from its database.

import * as z from 'zod';
import { reachable } from '../../base/graph.ts';
import { paragraphs } from '../../base/text.ts';
import { labelled, listOf, optionalText, outlineBacklog, parseBacklog, type States, scalar } from './backlog-data.ts';
import type { Outline } from './outline.ts';

const Issue = z.object({
  id: scalar,
  title: scalar,
  description: optionalText,
  design: optionalText,
  notes: optionalText,
  acceptance_criteria: optionalText,
  status: z.string(),
  priority: z.number().default(2),
  issue_type: z.string(),
  labels: listOf(scalar),
  dependencies: listOf(z.object({ depends_on_id: scalar, type: z.string() })),
});
type Issue = z.output<typeof Issue>;

const STATES: States = {
  open: 'open',
  in_progress: 'open',
  hooked: 'open',
  closed: 'done',
  tombstone: 'skipped',
  blocked: 'blocked',
  deferred: 'blocked',
  pinned: 'blocked',
};
const PRIORITIES = ['critical', 'high', 'medium', 'low'];

export function isBeads(file: string, data: string): boolean {
  return file.endsWith('.jsonl') && data.includes('"issue_type"');
}

/** An epic with children is only their heading. Any other parent is work of its own, which waits for them. */
export function outlineBeads(file: string, data: string): Outline {
  const issues = data
    .split('\n')
    .flatMap((line, index) =>
      line.trim()
        ? parseBacklog(`Line ${index + 1} of ${file}`, 'an issue of beads', () => Issue.parse(JSON.parse(line)))
        : [],
    );
  const byId = new Map(issues.map((issue) => [issue.id, issue]));
  const linked = ({ dependencies }: Issue, wanted: string) =>
    dependencies.flatMap(({ type, depends_on_id }) => (type === wanted ? depends_on_id : []));
  const parentsOf = (issue: Issue) => linked(issue, 'parent-child').flatMap((id) => byId.get(id) ?? []);
  const ancestors = new Map(issues.map((issue) => [issue, reachable(issue, parentsOf)]));
  const under = (parent: Issue) => issues.filter((issue) => ancestors.get(issue)?.includes(parent));
  const headings = new Set([...ancestors.values()].flat().filter(({ issue_type }) => issue_type === 'epic'));
  const workIn = (id: string) => {
    const issue = byId.get(id);
    return issue && headings.has(issue) ? under(issue).flatMap((each) => (headings.has(each) ? [] : each.id)) : [id];
  };

  const tasks = issues
    .filter((issue) => !headings.has(issue))
    .map((issue) => {
      const { id, title, status, labels, description, design, notes, acceptance_criteria } = issue;
      const above = ancestors.get(issue) ?? [];
      const parents = new Set(above.map((parent) => parent.id));
      // A child is held up by whatever holds up its parents.
      const blockers = [issue, ...above]
        .flatMap((each) => linked(each, 'blocks'))
        .filter((other) => !parents.has(other));
      const after = [...blockers, ...under(issue).map((child) => child.id)].flatMap(workIn);
      return {
        id,
        title,
        status,
        labels,
        priority: PRIORITIES[issue.priority] ?? 'low',
        description: paragraphs(
          description,
          labelled('Design', design),
          labelled('Notes', notes),
          ...above.map((parent) => paragraphs(`**Part of:** ${parent.title}`, parent.description)),
          `${id} of ${file}`,
        ),
        acceptance_criteria: acceptance_criteria
          .split('\n')
          .flatMap((line) => line.replace(/^\s*(?:[-*] +)?(?:\[.\] +)?/, '') || []),
        after: [...new Set(after)].filter((other) => other !== id),
      };
    });
  return outlineBacklog('beads', file, tasks, STATES);
}
