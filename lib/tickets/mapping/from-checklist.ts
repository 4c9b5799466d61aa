// The tasks.md of spec-kit (`T001 [P] [US1] …`), OpenSpec (`1.1 …`) and Kiro (nested `1.` and `1.1`).
import { posix } from 'node:path';
import { dependenciesFirst } from '../../base/graph.ts';
import { oneLine, paragraphs, plural } from '../../base/text.ts';
import { BOX, withBoxes } from '../../documents/checkbox.ts';
import type { Documents } from '../../documents/documents.ts';
import type { Markdown } from '../../documents/markdown.ts';
import { backlogSource } from '../sources.ts';
import { CHECKPOINT } from '../ticket.ts';
import { Dependencies } from './checklist/dependencies.ts';
import { type Entry, readEntries } from './checklist/entries.ts';
import { isCheckpoint, partnersOfTests } from './checklist/kinds.ts';
import { coverage, documentList, type Outline, workItem } from './outline.ts';

const PATH = /(?<![\w./:@-])[\w.@-]+(?:\/[\w.@-]+)+\.[a-z]\w*/g;

/** Reads a checklist as an outline, or returns undefined when it finds no task in the file. */
export function outlineChecklist(documents: Documents, file: string, markdown: Markdown): Outline | undefined {
  const entries = readEntries(markdown, /(?:^|\/)tasks\.md$/i.test(file));
  if (entries.length === 0) return undefined;
  const beside = (...names: string[]) =>
    names.map((name) => posix.join(posix.dirname(file), name)).find((path) => documents.exists(path));
  const [requirements, design] = [beside('spec.md', 'requirements.md', 'proposal.md'), beside('plan.md', 'design.md')];
  const dependencies = new Dependencies(entries, markdown);
  const partners = partnersOfTests(entries);
  const waitsFor = withTestsMoved(entries, dependencies, partners);

  const items = [...waitsFor].map(([entry, earlier]) => {
    const tests = entries.filter((test) => partners.get(test) === entry);
    const all = [...tests, entry];
    const lines = all.flatMap(({ lines }) => lines.map((line) => ({ line, done: true })));
    return workItem({
      source: backlogSource(file, entry.id),
      title: entry.title,
      firstLine: entry.firstLine,
      description: paragraphs(...describe(file, entry), ...tests.flatMap((test) => [test.title, ...test.notes])),
      priority: entry.optional ? 'low' : 'medium',
      state: entry.done ? 'done' : 'open',
      acceptance_criteria: tests.length ? all.map(({ title }) => title) : [],
      labels: labelsOf(entry),
      files: [...new Set(all.flatMap(({ title }) => title.match(PATH) ?? []))],
      todos: all.flatMap(({ todos }) => todos).map(({ text, done }) => ({ text: oneLine(text), done })),
      documents: documentList({ backlog: file, requirements, design }),
      covers: coverage(requirements ?? file, undefined, design),
      skipsPlanning: isCheckpoint(entry) ? 'the task only verifies' : undefined,
      dependsOn: earlier.map(({ id }) => backlogSource(file, id)),
      unresolved: all.flatMap((each) => dependencies.unresolvedOf(each)),
      tick: { path: file, edit: (raw) => withBoxes(raw, lines) },
    });
  });
  const moved = [...partners].flatMap(([test, partner]) =>
    test.done ? [] : `${nameOf(test)} must fail at first, so it lands with ${nameOf(partner)}.`,
  );
  const warnings = [...leftOut(file, markdown, entries), ...new Set(dependencies.warnings), ...moved];
  return { format: formatOf(file, entries), file, items, warnings };
}

/** What each task that gets a ticket waits for. What waited for a test waits for what the test did. */
function withTestsMoved(entries: Entry[], dependencies: Dependencies, partners: Map<Entry, Entry>) {
  const resolved = new Map<Entry, Entry[]>();
  const through = (entry: Entry) => [
    ...new Set(dependencies.of(entry).flatMap((other) => resolved.get(other) ?? other)),
  ];
  for (const entry of dependenciesFirst(entries, (each) => dependencies.of(each)))
    if (partners.has(entry)) resolved.set(entry, through(entry));
  return new Map(entries.filter((entry) => !partners.has(entry)).map((entry) => [entry, through(entry)]));
}

function describe(file: string, { id, isNumbered, section, parents, notes }: Entry): string[] {
  const place = [file, ...(section ? [section.heading] : []), ...parents.map(({ title }) => title)].join(' › ');
  return [isNumbered ? `${id} of ${place}` : `From ${place}`, ...notes];
}

function labelsOf(entry: Entry): string[] {
  const kinds = [entry.optional && 'optional', isCheckpoint(entry) && CHECKPOINT];
  return [...entry.tags.filter((tag) => tag !== 'P'), ...kinds.filter((kind) => kind !== false)];
}

function nameOf({ id, isNumbered, title }: Entry): string {
  return isNumbered ? id : `"${title}"`;
}

/** Warns of the checkboxes that belong to no ticket, such as a sign-off list. */
function leftOut(file: string, markdown: Markdown, entries: Entry[]): string[] {
  const used = new Set(
    entries.flatMap(({ lines, todos, parents }) => [...lines, ...[...todos, ...parents].map(({ line }) => line)]),
  );
  const lines = markdown.text.split('\n');
  for (const { position } of markdown.nodes.filter(({ type }) => type === 'code' || type === 'html'))
    lines.fill('', (position?.start.line ?? 1) - 1, position?.end.line);
  const box = new RegExp(String.raw`^\s*(?:[-*+]|\d+[.)])\s*${BOX}(?!\()`, 'u');
  const boxes = lines.filter((line, index) => box.test(line) && !used.has(index));
  if (boxes.length === 0) return [];
  return [`Left out ${plural(boxes.length, 'line')} of ${file} with a checkbox but no task number, from: ${boxes[0]}`];
}

function formatOf(file: string, entries: Entry[]): Outline['format'] {
  if (entries.some(({ id }) => id.startsWith('T'))) return 'spec-kit';
  const isKiro = entries.some(({ id, isNumbered, parents }) => isNumbered && (!id.includes('.') || parents.length > 0));
  return file.includes('.kiro/') || isKiro ? 'Kiro' : 'OpenSpec';
}
