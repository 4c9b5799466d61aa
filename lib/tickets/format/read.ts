import { cleanText } from '../../base/files.ts';
import { blankTicket, TICKET_ID, type Ticket } from '../ticket.ts';
import { decodeDescription, isBlank } from './description.ts';
import { type Item, KEYS, LIST_SECTIONS, type ListSection } from './schema.ts';
import { readUsualFields } from './usual-fields.ts';
import { readValue } from './values.ts';

/** A range of line numbers, counted from zero; `end` is not included. */
export interface Span {
  start: number;
  end: number;
}

export interface Entry {
  key: string;
  line: number;
  rest: string;
  /** The numbers of the lines that continue the entry's value. */
  more: number[];
}

export interface Section extends Span {
  list: ListSection;
  itemLines: number[];
}

/** A ticket, and where each of its parts stands in the file. */
export interface Layout {
  ticket: Ticket;
  lines: string[];
  entries: Entry[];
  /** The line of the `---` that ends the front matter. */
  fence: number;
  description: Span;
  sections: Section[];
  /** Whether the file, as some stores do, says `status: blocked` and keeps the status underneath in `resume_to`. */
  blocksByStatus: boolean;
}

/** A ticket with its fields, and a function that fills in the rest where that is still to do. */
export function skimTicket(raw: string): { ticket: Ticket; readRest?(into: Ticket): void } {
  const ticket = blankTicket();
  const fenceEnd = raw.includes('\r') ? undefined : readUsualFields(ticket, raw);
  if (fenceEnd === undefined) return { ticket: readLayout(raw).ticket };
  normaliseFields(ticket);
  return { ticket, readRest: (into) => readBody(into, raw.slice(fenceEnd).split('\n'), 0) };
}

/** Parses a ticket's file. It throws when the front matter cannot be read, and never for what follows that. */
export function readLayout(raw: string): Layout {
  const lines = cleanText(raw).split('\n');
  const { entries, fence } = readEntries(lines);
  const ticket = blankTicket();
  for (const { key, rest, more } of entries) {
    const kind = KEYS.get(key);
    const continuation = more.map((line) => lines[line] as string);
    const value = kind ? readValue(kind, rest, continuation) : null;
    if (value !== null) Object.assign(ticket, { [key]: value });
  }
  const has = (name: string) => entries.some(({ key }) => key === name);
  const blocksByStatus = ticket.status === 'blocked' || (has('resume_to') && !has('blocked'));
  normaliseFields(ticket);
  return { ticket, lines, entries, fence, blocksByStatus, ...readBody(ticket, lines, fence) };
}

function readEntries(lines: string[]): Pick<Layout, 'entries' | 'fence'> {
  const opening = lines.findIndex((line) => !isBlank(line));
  if (lines[opening]?.trimEnd() !== '---') throw new Error('it does not start with a --- line');
  const entries: Entry[] = [];
  for (let line = opening + 1; line < lines.length; line++) {
    const text = lines[line] as string;
    const colon = text.indexOf(':');
    const key = text.slice(0, colon);
    if (colon > 0 && /^[^\s#<=>|\]}-]/.test(key)) {
      entries.push({ key: key.trimEnd().toLowerCase(), line, rest: text.slice(colon + 1), more: [] });
    } else if (text.trimEnd() === '---') {
      return { entries, fence: line };
    } else if (!/^\s*(#|$)/.test(text)) {
      const open = /^([\s\]}]|- )/.test(text) && entries.at(-1);
      if (!open) throw new Error(`line ${line + 1} is not \`key: value\``);
      open.more.push(line);
    }
  }
  throw new Error('its front matter has no closing --- line');
}

function normaliseFields(ticket: { -readonly [Key in keyof Ticket]: Ticket[Key] }): void {
  if (!TICKET_ID.test(ticket.id)) throw new Error(ticket.id ? `"${ticket.id}" is not a valid id` : 'it has no id');
  if (ticket.status === 'blocked') {
    ticket.blocked = true;
    ticket.status = ticket.resume_to ?? 'sprint-backlog';
  }
  ticket.resume_to = ticket.blocked ? ticket.status : null;
}

function readBody(ticket: Ticket, lines: string[], fence: number): Pick<Layout, 'description' | 'sections'> {
  let heading = nextHeading(lines, fence);
  const description = withoutBlankEdges(lines, fence + 1, heading);
  ticket.description = decodeDescription(lines.slice(description.start, description.end));
  const sections: Section[] = [];
  while (heading < lines.length) {
    const next = nextHeading(lines, heading);
    const section = readSection(ticket, lines, withoutBlankEdges(lines, heading, next));
    if (section) sections.push(section);
    heading = next;
  }
  return { description, sections };
}

function readSection(ticket: Ticket, lines: string[], { start, end }: Span): Section | undefined {
  const title = (lines[start] as string).slice(3).trim();
  const list = LIST_SECTIONS.find(({ key }) => key === title.toLowerCase());
  if (!list) {
    const body = withoutBlankEdges(lines, start + 1, end);
    ticket.sections.push({ title, text: lines.slice(body.start, body.end).join('\n') });
    return undefined;
  }
  const itemLines: number[] = [];
  for (let line = start + 1; line < end; line++) {
    const text = lines[line] as string;
    if (isBlank(text)) continue;
    const item = list.read(text);
    if (item) {
      (ticket[list.key] as Item[]).push(item);
      itemLines.push(line);
    } else {
      ticket.quarantined.push(`${list.title}: ${text}`);
    }
  }
  return { list, start, end, itemLines };
}

function nextHeading(lines: string[], after: number): number {
  let line = after + 1;
  while (line < lines.length && !/^##[ \u00a0]/.test(lines[line] as string)) line++;
  return line;
}

export function withoutBlankEdges(lines: string[], start: number, end: number): Span {
  const span = { start, end };
  while (span.end > start && isBlank(lines[span.end - 1])) span.end--;
  while (span.start < span.end && isBlank(lines[span.start])) span.start++;
  return span;
}
