import { Markdown } from './markdown.ts';
import type { Named } from './names.ts';

export const PRIORITIES = ['low', 'medium', 'high', 'critical'] as const;
export const RISKS = ['low', 'medium', 'high'] as const;
export const SIZES = ['small', 'medium', 'large'] as const;

export interface Task extends Named {
  /** Clean text, without front matter. */
  text: string;
  title: string;
  problem: string;
  description: string;
  requirements: string[];
  outcome: string;
  /** What the Parent Feature field says, or the first part of an id such as `100_1_10`. */
  parent: string | undefined;
  phase: number | undefined;
  priority: (typeof PRIORITIES)[number] | undefined;
  risk: (typeof RISKS)[number] | undefined;
  size: (typeof SIZES)[number] | undefined;
  /** The files that the task expects to change. */
  files: string[];
  needsResearch: boolean;
  changesUi: boolean;
  /** /quick wrote it, so it needs no plan. */
  isQuick: boolean;
  /** Whether the task was marked as complete by hand, or replaced by other tasks. */
  closed: boolean;
  /** The entries under Dependencies, as written. */
  dependencyNotes: string[];
  /** The entries under "Prior Tasks This Builds Upon", as written. */
  priorNotes: string[];
}

export function parseTask(name: Named, text: string): Task {
  const markdown = new Markdown(text);
  const sectionText = (heading: string) => markdown.section(heading)?.text ?? '';
  const idParts = name.id?.split('_') ?? [];
  const status = markdown.field('Status') ?? markdown.section('Implementation Status')?.heading ?? '';
  const phase = /\d+/.exec(markdown.field('Implementation Phase') ?? idParts.at(-2) ?? '')?.[0];
  return {
    ...name,
    text,
    title: titleOf(markdown, name),
    problem: sectionText('Problem Statement'),
    description: sectionText('Description'),
    requirements: markdown.items(markdown.section('Requirements')),
    outcome: sectionText('Expected Outcome'),
    parent: markdown.field('Parent Feature') ?? (idParts.length === 3 ? idParts[0] : undefined),
    phase: phase === undefined ? undefined : Number(phase),
    priority: oneOf(PRIORITIES, markdown.field('Priority')),
    risk: oneOf(RISKS, markdown.field('Risk')),
    size: oneOf(SIZES, markdown.field('Size')),
    files: markdown.items(markdown.section('Expected Files')).map((item) => /`(.+?)`/.exec(item)?.[1] ?? item),
    needsResearch: /^yes/i.test(markdown.field('Research') ?? ''),
    changesUi: /^yes/i.test(markdown.field('User Interface') ?? ''),
    isQuick: markdown.field('Origin') === '/quick',
    closed: /^(?:implementation status)?[^\p{L}\p{N}]*(?:completed?|done|replaced)\b/iu.test(status),
    dependencyNotes: entries(sectionText('Dependencies')),
    priorNotes: entries(markdown.labelled('Prior Tasks This Builds Upon')),
  };
}

/** Whether the fleet may try the task without an architecture and a plan. */
export function isSmallAndSafe({ size, risk, needsResearch }: Task): boolean {
  return size === 'small' && risk === 'low' && !needsResearch;
}

export function titleOf(markdown: Markdown, { slug, stem }: Named): string {
  return bareTitle(markdown.title ?? '') || slug.replace(/[-_]/g, ' ') || stem;
}

/** Strips a heading's label: `Task 20: X`, `Task: 20 - X`, `Feature: X` and `X` all give X. */
export function bareTitle(heading: string): string {
  return heading.replace(/^(?:task|issue|feature)(?: +[\d_]+)? *[:：] *(?:[\d_]+ +[-–—] +)?/i, '');
}

function oneOf<Choice extends string>(choices: readonly Choice[], value = ''): Choice | undefined {
  return choices.find((choice) => value.toLowerCase().startsWith(choice));
}

function entries(text: string): string[] {
  const lines = text.split('\n').map((line) => line.replace(/^\s*(?:[-*+]|\d+[.)])\s+/, '').trim());
  return lines.filter(
    (line) => /[\p{L}\p{N}]/u.test(line) && !/^\W*(?:none|n\/a|no dependencies)(?![-\w])/i.test(line),
  );
}
