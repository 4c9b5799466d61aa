// Finds the tasks in a Markdown list: numbered boxes, boxes without a number, or headings such as `### T001: …`.
import type { ListItem, Nodes } from 'mdast';
import { revisionOf } from '../../../base/revision.ts';
import { oneLine } from '../../../base/text.ts';
import { type Checkbox, checkboxOf } from '../../../documents/checkbox.ts';
import { listItems, type Markdown, type Section } from '../../../documents/markdown.ts';

/** `T001`, `A.1`, `1` or `1.2`. */
export const ID = String.raw`(?:T\d+|[A-Z]\d*\.\d+(?:\.\d+)*|\d+(?:\.\d+)*)[a-z]?`;
const TAGS = String.raw`(?:\s*\[[\w-]+\](?!\())*`;
const BOLD = String.raw`(?:\*\*)?`;
const NUMBERED = new RegExp(
  String.raw`^(\*\*)?(?:[Tt]ask )?(${ID})(?=[\s.:)*\[])([.:)]?)(${TAGS}):?(\*\*)?(${TAGS})${BOLD}:?(?: [-–—](?= ))?\s+(\S.*)$`,
  's',
);
/** Matches a line that only sums up other tasks, such as `T001 – T005 all done`. */
const SUMMARY = /^T\d+\s*[-–~～〜]\s*T\d/;
/** A line break is a wrap, unless a sentence has ended or the next line is a note such as `_Requirements: 1_`. */
const END_OF_TITLE = /(?<=[.!?:。]|\\| {2})\n|\n(?=\s*(?:[_*]|\p{Lu}[\p{L} ]*:))/u;

export interface Entry {
  id: string;
  /** The id stands in the file. Otherwise it is made from the title. */
  isNumbered: boolean;
  title: string;
  /** The title as far as the end of its first line. */
  firstLine: string;
  tags: string[];
  done: boolean;
  optional: boolean;
  /** The section that it is in, and the tasks that it is part of. */
  section: Section | undefined;
  parents: { title: string; line: number }[];
  /** What is written under it, and under those tasks. */
  notes: string[];
  /** Its own text and theirs, in which dependencies may be stated. */
  statements: string[];
  todos: Checkbox[];
  /** The lines of the boxes that say whether it is done. */
  lines: number[];
}

/** `isTaskList`: the file's name says that it lists tasks, so they need no numbers. */
export function readEntries(markdown: Markdown, isTaskList: boolean): Entry[] {
  const boxes = boxEntries(markdown);
  const withNumbers = new Set(boxes.flatMap(({ isNumbered, section }) => (isNumbered ? [section] : [])));
  // Elsewhere in a numbered list, a box without a number belongs to a sign-off or a self-check.
  if (withNumbers.size) return distinct(boxes.filter(({ section }) => withNumbers.has(section)));
  const headings = headingEntries(markdown);
  return distinct(headings.length || !isTaskList ? headings : boxes);
}

/** What a task inherits from the tasks that it is part of. */
type Parent = Pick<Entry, 'optional' | 'parents' | 'notes' | 'statements'>;

/** A box with numbered boxes under it counts only as their heading. */
function boxEntries(markdown: Markdown): Entry[] {
  const boxes = new Map(listItems(markdown.nodes).map((item) => [item, checkboxOf(markdown, item)]));
  const read = numberReader([...boxes.values()].map((box) => box?.text ?? ''));
  const boxesUnder = (item: ListItem) => listItems(item.children).flatMap((inner) => boxes.get(inner) ?? []);

  const visit = (node: Nodes, section: Section | undefined, parent: Parent): Entry[] => {
    const within = (outer: Parent) =>
      'children' in node ? node.children.flatMap((n) => visit(n, section, outer)) : [];
    const box = node.type === 'listItem' && boxes.get(node);
    if (!box || SUMMARY.test(box.text)) return within(parent);
    const { rest, ...heading } = read(box.text);
    const hasSubtasks = boxesUnder(node).some(({ text }) => read(text).isNumbered);
    const notes = [rest, ...notesOf(markdown, node, (item) => hasSubtasks && Boolean(boxes.get(item)))];
    const inherited = {
      optional: parent.optional || box.optional,
      notes: [...parent.notes, ...notes].filter(Boolean),
      statements: [...parent.statements, box.text, ...notes.slice(1)],
    };
    if (hasSubtasks)
      return within({ ...inherited, parents: [...parent.parents, { title: heading.title, line: box.line }] });
    const { parents } = parent;
    return [{ ...heading, ...inherited, done: box.done, section, parents, todos: boxesUnder(node), lines: [box.line] }];
  };

  const sections = [...markdown.sections];
  let section: Section | undefined;
  return markdown.nodes.flatMap((node) => {
    if (node.type === 'heading') section = sections.shift();
    return visit(node, section, { optional: false, parents: [], notes: [], statements: [] });
  });
}

/** Such a task is done when all the boxes under its heading are ticked. */
function headingEntries(markdown: Markdown): Entry[] {
  const tasks = markdown.sections.filter(({ heading }) => /^(?:T\d|Task \d)/.test(heading) && NUMBERED.test(heading));
  const read = numberReader([]);
  const hasSubtasks = (outer: Section) => {
    const next = markdown.sections[markdown.sections.indexOf(outer) + 1];
    return next !== undefined && next.depth > outer.depth && tasks.includes(next);
  };
  return tasks
    .filter((task) => !hasSubtasks(task))
    .map((task) => {
      const { rest: _, ...heading } = read(task.heading);
      const todos = listItems(task.nodes).flatMap((item) => checkboxOf(markdown, item) ?? []);
      return {
        ...heading,
        done: /✅/.test(task.heading) || (todos.length > 0 && todos.every(({ done }) => done)),
        optional: false,
        section: markdown.sections
          .slice(0, markdown.sections.indexOf(task))
          .findLast(({ depth }) => depth < task.depth),
        parents: [],
        notes: [task.text],
        statements: [task.heading, task.text],
        todos,
        lines: todos.map(({ line }) => line),
      };
    });
}

/** Returns a function that splits a task's text into its parts. `all` are the texts of the file's boxes. */
function numberReader(all: string[]) {
  const bare = new Set(all.map((text) => Number(/^\d+(?=[\s.])/.exec(text)?.[0])));
  return (text: string) => {
    const [, opensBold, id = '', mark, inner = '', closesBold, outer = '', words] = NUMBERED.exec(text) ?? [];
    // `3 warnings are left` is no third task, unless there is a second or a fourth.
    const isCount = /^\d+ /.test(text) && !mark && !bare.has(Number(id) - 1) && !bare.has(Number(id) + 1);
    const isNumbered = words !== undefined && !isCount && !SUMMARY.test(text);
    const body = !isNumbered ? text : opensBold && !closesBold ? words.replace('**', '') : words;
    const end = END_OF_TITLE.exec(body)?.index ?? body.length;
    const title = oneLine(body.slice(0, end));
    return {
      id: isNumbered ? id : revisionOf(title).slice(0, 6),
      isNumbered,
      title,
      firstLine: text.split('\n', 1).join().trim(),
      tags: (isNumbered && (inner + outer).match(/[\w-]+/g)) || [],
      rest: body.slice(end).trim().replace(/^ +/gm, ''),
    };
  };
}

/** The blocks under an item's first paragraph, without the list items that are tasks themselves. */
function notesOf(markdown: Markdown, item: ListItem, isTask: (item: ListItem) => boolean): string[] {
  // A node's source starts at its own column, but its later lines keep the indent of the item around it.
  const indent = new RegExp(`\\n {1,${(item.children[0]?.position?.start.column ?? 1) - 1}}`, 'g');
  return item.children
    .slice(1)
    .flatMap((child): Nodes[] =>
      child.type === 'list' && child.children.some(isTask) ? child.children.filter((each) => !isTask(each)) : [child],
    )
    .map((node) => markdown.sourceOf(node).replace(indent, '\n'));
}

function distinct(entries: Entry[]): Entry[] {
  const ids = new Set<string>();
  return entries.map((entry) => {
    let { id } = entry;
    while (ids.has(id)) id += '+';
    ids.add(id);
    return { ...entry, id };
  });
}
