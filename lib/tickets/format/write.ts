import { isDeepStrictEqual } from 'node:util';
import { blankTicket, type Ticket } from '../ticket.ts';
import { encodeDescription, isBlank } from './description.ts';
import { LineEditor } from './line-editor.ts';
import { type Layout, readLayout, withoutBlankEdges } from './read.ts';
import { type Item, KEYS, LIST_SECTIONS, type ListSection, STANDARD_KEYS } from './schema.ts';
import { type Value, writeValue } from './values.ts';

export function renderTicket(ticket: Ticket): string {
  const blank = { ...blankTicket(), id: ticket.id } as unknown as Record<string, Value>;
  const keys = Object.entries(STANDARD_KEYS).map(([key, kind]) => `${key}:${writeValue(kind, blank[key] ?? null)}\n`);
  return rewriteTicket(`---\n${keys.join('')}---\n`, ticket);
}

/** The file `raw`, changed in just the lines where `ticket` differs from what it says. */
export function rewriteTicket(raw: string, ticket: Ticket): string {
  const layout = readLayout(raw);
  const editor = new LineEditor(raw);
  writeFields(editor, layout, ticket);
  if (ticket.description !== layout.ticket.description) writeDescription(editor, layout, ticket.description);
  for (const list of LIST_SECTIONS) writeList(editor, layout, list, ticket[list.key]);
  return editor.toString();
}

function writeFields(editor: LineEditor, layout: Layout, ticket: Ticket): void {
  const [before, after] = [storedFields(layout.ticket, layout), storedFields(ticket, layout)];
  for (const [key, kind] of KEYS) {
    const value = after[key] ?? null;
    if (isDeepStrictEqual(before[key] ?? null, value)) continue;
    const entry = layout.entries.findLast((entry) => entry.key === key);
    const line = `${key}:${writeValue(kind, value, entry?.rest)}`;
    if (entry) editor.replace(entry.line, line);
    else editor.insertAfter(layout.fence - 1, [line]);
    for (const continuation of entry?.more ?? []) editor.remove(continuation);
  }
}

/** The front matter's values, spelled in the way that this file says "blocked". */
function storedFields(ticket: Ticket, { blocksByStatus, entries }: Layout): Record<string, Value | undefined> {
  const fields = { ...ticket, resume_to: null } as unknown as Record<string, Value | undefined>;
  if (!blocksByStatus) return fields;
  if (!entries.some(({ key }) => key === 'blocked')) fields.blocked = null;
  return ticket.blocked ? { ...fields, status: 'blocked', resume_to: ticket.status } : fields;
}

function writeDescription(editor: LineEditor, { description: { start, end }, fence }: Layout, text: string): void {
  const lines = encodeDescription(text);
  if (start === end) editor.insertAfter(fence, ['', ...lines]);
  else editor.insertAfter(end - 1, lines);
  for (let line = lines.length ? start : fence + 1; line < end; line++) editor.remove(line);
}

function writeList(editor: LineEditor, layout: Layout, list: ListSection, items: Item[]): void {
  const old: Item[] = layout.ticket[list.key];
  const sections = layout.sections.filter((section) => section.list === list);
  const itemLines = sections.flatMap((section) => section.itemLines);
  const last = sections.at(-1);
  if (!last) {
    const lines = ['', `## ${list.title}`, ...items.map((item) => list.write(item))];
    if (items.length) editor.insertAfter(lineBeforeNewSection(layout, list), lines);
    return;
  }

  // Items that went are removed where they stand; the rest line up with their old selves, and new ones follow.
  let surplus = old.length - items.length;
  let next = 0;
  for (const [index, line] of itemLines.entries()) {
    const item = items[next];
    const isSame = isDeepStrictEqual(item, old[index]);
    if (!item || (!isSame && surplus > 0)) {
      editor.remove(line);
      surplus--;
      continue;
    }
    if (!isSame) editor.replace(line, list.write(item, layout.lines[line]));
    next++;
  }
  const added = items.slice(next).map((item) => list.write(item));
  editor.insertAfter(last.end - 1, added);

  if (old.length && !items.length && last.end - last.start - 1 === last.itemLines.length) {
    editor.remove(last.start);
    if (isBlank(layout.lines[last.start - 1])) editor.remove(last.start - 1);
  }
}

function lineBeforeNewSection({ lines, sections }: Layout, list: ListSection): number {
  const later = sections.find((section) => LIST_SECTIONS.indexOf(section.list) > LIST_SECTIONS.indexOf(list));
  return withoutBlankEdges(lines, 0, later?.start ?? lines.length).end - 1;
}
