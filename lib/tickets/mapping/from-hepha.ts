import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import { paragraphs } from '../../base/text.ts';
import type { Markdown } from '../../documents/markdown.ts';
import { listOf, outlineBacklog, parseBacklog, type States, scalar } from './backlog-data.ts';
import type { Outline } from './outline.ts';

// YAML reads `- exit code: 0` as a map, and version 2 has `{ id, given, when, then }`.
const criterion = z.union([scalar, z.record(z.string(), z.unknown()).transform(sentence)]);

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

const STATES: States = {
  todo: 'open',
  doing: 'open',
  review: 'open',
  done: 'done',
  skipped: 'skipped',
  blocked: 'blocked',
};

/** The fenced block of a backlog.md that holds its tasks. */
export function fencedBacklog({ nodes }: Markdown): string | undefined {
  return nodes.flatMap((node) => (node.type === 'code' ? node.value : [])).find(isHephaBacklog);
}

function looksLikeBacklog(data: string): boolean {
  return /^tasks:|"tasks"\s*:\s*\[/m.test(data);
}

/** Another tool's list of `tasks` says what is done, and what waits, under keys that would be lost here. */
export function isHephaBacklog(data: string): boolean {
  const hasKey = (keys: string) => new RegExp(String.raw`(?:^[ -]*|")(?:${keys})"?\s*:`, 'm').test(data);
  const isOtherTools =
    hasKey('status|done|completed|passes|dependencies|dependsOn|deps') && !hasKey('state|depends_on');
  return looksLikeBacklog(data) && !isOtherTools;
}

/** Outlines a hepha backlog from `data`, which is YAML or JSON. */
export function outlineHepha(file: string, data: string, requirementField?: string): Outline {
  const { tasks, requirement = requirementField } = parseBacklog(file, 'a hepha backlog', () =>
    Backlog.parse(parseYaml(data, { logLevel: 'error' })),
  );
  const listed = tasks.map(({ id, title, description, state, depends_on, acceptance, risk, files_hint }) => ({
    id,
    title,
    description: paragraphs(description ?? '', `${id} of ${requirement ?? file}`),
    status: state,
    after: depends_on,
    acceptance_criteria: acceptance,
    labels: risk ? [`risk-${risk}`] : [],
    files: files_hint,
  }));
  return outlineBacklog('hepha', file, listed, STATES);
}

function sentence(parts: Record<string, unknown>): string {
  if (!('then' in parts))
    return Object.entries(parts)
      .map(([key, value]) => `${key}: ${value}`)
      .join(', ');
  const clauses = ['given', 'when', 'then'].flatMap((key) => (parts[key] ? `${key} ${parts[key]}` : [])).join(', ');
  return clauses.replace(/^./, (first) => first.toUpperCase());
}
