// The tasks.md of spec-kit (`T001 [P] [US1] …`), OpenSpec (`1.1 …`) and Kiro (nested `1.` and `1.1`).
import { posix } from 'node:path';
import type { ListItem, Nodes } from 'mdast';
import { reachable } from '../../base/graph.ts';
import { oneLine, plural } from '../../base/text.ts';
import type { Documents } from '../../documents/documents.ts';
import { listItems, type Markdown } from '../../documents/markdown.ts';
import { backlogSource } from '../sources.ts';
import { coverage, documentList, type Outline, paragraphs, type WorkItem, workItem } from './outline.ts';

const BOX = /^\[([ xX~-])\](\\?\*)?\s+(.*)$/s;
const ID = String.raw`T\d+[a-z]?|\d+(?:\.\d+)*[a-z]?`;
const NUMBERED = new RegExp(String.raw`^(?:\*\*)?(${ID})[.:]?(?:\*\*)?:?\s+((?:\[[\w-]+\](?!\()\s*)*)(\S.*)$`, 's');
/** Matches a line that only sums up other tasks, such as `T001 – T005 all done`. */
const SUMMARY = /^T\d+\s*[-–~～〜]\s*T\d/;
const DEPENDS_ON = new RegExp(
  String.raw`depends on:? (?:tasks? )?((?:(?:${ID})\b(?:, and |, ?| and | ?[-–] ?)?)+)`,
  'gi',
);

interface Box {
  node: ListItem;
  done: boolean;
  optional: boolean;
  text: string;
}

interface Entry extends Box {
  id: string;
  tags: string[];
  title: string;
  /** The heading above the entry, and the task that it is part of. */
  context: string[];
}

/** Reads a checklist as an outline, or returns undefined when the file has no numbered checkboxes. */
export function outlineChecklist(documents: Documents, file: string, markdown: Markdown): Outline | undefined {
  const entries = numberedEntries(markdown);
  if (entries.length === 0) return undefined;
  const beside = (...names: string[]) =>
    names.map((name) => posix.join(posix.dirname(file), name)).find((path) => documents.exists(path));
  const [requirements, design] = [beside('spec.md', 'requirements.md', 'proposal.md'), beside('plan.md', 'design.md')];

  const items = entries.map((entry) => {
    const nested = listItems(entry.node.children);
    const [first, ...details] = entry.node.children.map((child) => markdown.sourceOf(child));
    return workItem({
      source: backlogSource(file, entry.id),
      title: entry.title,
      description: paragraphs(
        `${entry.id} of ${[file, ...entry.context].join(' › ')}`,
        first?.split('\n').slice(1).join('\n').replace(/^ +/gm, ''),
        ...details.map((text) => outdent(text, entry.node)),
      ),
      priority: entry.optional ? 'low' : 'medium',
      state: entry.done ? 'done' : 'open',
      labels: [...entry.tags.filter((tag) => tag !== 'P'), ...(entry.optional ? ['optional'] : [])],
      files: entry.title.match(/(?<![\w./:@-])[\w.@-]+(?:\/[\w.@-]+)+\.[a-z]\w*/g) ?? [],
      todos: nested
        .flatMap((node) => boxOf(markdown, node) ?? [])
        .map(({ text, done }) => ({ text: oneLine(text), done })),
      documents: documentList({ backlog: file, requirements, design }),
      covers: coverage(requirements ?? file, undefined, design),
    });
  });
  linkStated(entries, items, markdown);
  linkInOrder(entries, items);
  return { format: formatOf(file, entries), file, items, warnings: leftOut(file, markdown, entries) };
}

/** Warns of the checkboxes that belong to no ticket, such as a sign-off list or a mistyped task. */
function leftOut(file: string, markdown: Markdown, entries: Entry[]): string[] {
  const tasks = new Set<Nodes>(entries.map(({ node }) => node));
  const holdsTask = (item: ListItem) => listItems([item]).some((inner) => tasks.has(inner));
  const used = [
    ...listItems(markdown.nodes).filter(holdsTask),
    ...markdown.nodes.filter(({ type }) => type === 'code'),
  ];
  const lines = markdown.text.split('\n');
  for (const { position } of used) lines.fill('', (position?.start.line ?? 1) - 1, position?.end.line);
  const boxes = lines.filter((line) => /^\s*[-*+]\s*\[.\](?!\()/.test(line));
  if (boxes.length === 0) return [];
  return [`Left out ${plural(boxes.length, 'line')} of ${file} with a checkbox but no task number, from: ${boxes[0]}`];
}

/** The numbered checkboxes. One that has numbered subtasks counts only as their heading. */
function numberedEntries(markdown: Markdown): Entry[] {
  const ids = new Set<string>();
  const visit = (node: Nodes, context: string[]): Entry[] => {
    const children = (within: string[]) => ('children' in node ? node.children.flatMap((n) => visit(n, within)) : []);
    const box = node.type === 'listItem' ? boxOf(markdown, node) : undefined;
    const [, written, tags = '', text = ''] = NUMBERED.exec(box?.text ?? '') ?? [];
    if (!box || !written || SUMMARY.test(box.text)) return children(context);
    const title = text.split('\n', 1).join().trim();
    const subtasks = children([...context, title]);
    if (subtasks.length) return subtasks;
    let id = written;
    while (ids.has(id)) id += '+';
    ids.add(id);
    return [{ ...box, id, tags: tags.match(/[\w-]+/g) ?? [], title, context }];
  };
  let heading: string[] = [];
  return markdown.nodes.flatMap((node) => {
    if (node.type === 'heading') heading = [markdown.sourceOf(node).replace(/^#+\s*|\n.*/g, '')];
    return visit(node, heading);
  });
}

function boxOf(markdown: Markdown, node: ListItem): Box | undefined {
  const [first] = node.children;
  const [, mark, star, text] = (first?.type === 'paragraph' && BOX.exec(markdown.sourceOf(first))) || [];
  return text ? { node, done: mark?.toLowerCase() === 'x', optional: Boolean(star), text } : undefined;
}

/** Links tasks that say `(depends on T012, T013)`. A range means all in it, and `2` means every `2.x`. */
function linkStated(entries: Entry[], items: WorkItem[], markdown: Markdown): void {
  const isNamed =
    (name = '') =>
    ({ id }: Entry) =>
      id === name || id.startsWith(`${name}.`);
  for (const [index, { node }] of entries.entries()) {
    const item = items[index] as WorkItem;
    const lists = [...markdown.sourceOf(node).matchAll(DEPENDS_ON)].map(([, list = '']) => list);
    for (const name of lists.flatMap((list) => list.split(/,| and /)).filter((part) => part.trim())) {
      const ends = name
        .trim()
        .split(/ ?[-–] ?/)
        .filter(Boolean);
      const [from, to] = [entries.findIndex(isNamed(ends[0])), entries.findLastIndex(isNamed(ends.at(-1)))];
      if (from < 0 || to < from) item.unresolved.push(name.trim());
      else item.dependsOn.push(...items.slice(from, to + 1).flatMap((other) => (other === item ? [] : other.source)));
    }
  }
}

/**
 * Each task waits for the one before. Neighbours marked [P] run side by side, and nothing waits for an optional one.
 */
function linkInOrder(entries: Entry[], items: WorkItem[]): void {
  const bySource = new Map(items.map((item) => [item.source, item]));
  const edges = (source: string) => bySource.get(source)?.dependsOn ?? [];
  // A stated dependency on a later task overrides the order in the file.
  const named = new Set(items.flatMap(({ dependsOn }) => dependsOn));
  const waitsFor = (earlier: string, source: string) => named.has(source) && reachable(earlier, edges).includes(source);

  const isOpen = (source: string) => bySource.get(source)?.state !== 'done';

  let [previous, current]: [string[], string[]] = [[], []];
  for (const [index, entry] of entries.entries()) {
    const item = items[index] as WorkItem;
    if (current.length && !runsBeside(entry, entries[index - 1])) {
      // A task that was ticked out of turn holds nothing back, so the open ones before it must.
      const stillOpen = current.some(isOpen) ? [] : previous.filter(isOpen);
      [previous, current] = [[...stillOpen, ...current], []];
    }
    item.dependsOn.push(...previous.filter((earlier) => !waitsFor(earlier, item.source)));
    if (!entry.optional) current.push(item.source);
  }
}

function runsBeside(entry: Entry, before: Entry | undefined): boolean {
  return entry.tags.includes('P') && Boolean(before?.tags.includes('P')) && entry.context[0] === before?.context[0];
}

function formatOf(file: string, entries: Entry[]): Outline['format'] {
  if (entries.some(({ id }) => id.startsWith('T'))) return 'spec-kit';
  const isKiro = file.includes('.kiro/') || entries.some(({ id, context }) => !id.includes('.') || context.length > 1);
  return isKiro ? 'Kiro' : 'OpenSpec';
}

/** A node's source starts at its own column, but its later lines keep the indent of the item around it. */
function outdent(text: string, item: ListItem): string {
  const indent = (item.children[0]?.position?.start.column ?? 1) - 1;
  return text.replace(new RegExp(`\\n {1,${indent}}`, 'g'), '\n');
}
