import { tryJson } from '../../base/text.ts';
import type { Artifact, Comment, HistoryEntry, Todo } from '../ticket.ts';
import { type Kind, toJson } from './values.ts';

/** The keys that every new ticket has, in the order they are written. */
export const STANDARD_KEYS = {
  id: 'text',
  title: 'text',
  type: 'word',
  status: 'word',
  priority: 'word',
  role: 'text',
  stage: 'word',
  model: 'text',
  story_points: 'number',
  sprint: 'text',
  epic: 'text',
  assignee: 'text',
  blocked: 'flag',
  blocker: 'text',
  labels: 'list',
  acceptance_criteria: 'list',
  created_at: 'time',
  updated_at: 'time',
} as const;

/** The keys that are written only once they have a value. */
const OTHER_KEYS = {
  route: 'word',
  mapped_from: 'text',
  depends_on: 'list',
  files: 'list',
  mapped_values: 'text',
  plan_hash: 'text',
  stale: 'text',
  basis: 'text',
  resume_to: 'word',
} as const;

export const KEYS = new Map<string, Kind>(Object.entries({ ...STANDARD_KEYS, ...OTHER_KEYS }));

export type Item = Todo | Artifact | Comment | HistoryEntry;

/** A section that holds one item to a line. */
export interface ListSection {
  key: 'todos' | 'artifacts' | 'comments' | 'history';
  title: string;
  read(line: string): Item | undefined;
  /** Formats an item as a line. `previous` is the line that it replaces. */
  write(item: Item, previous?: string): string;
}

const TODO = /^(\s*[-*+] +)\[([ xX]?)\](?:\s+(.*))?$/s;

/** The list sections, in the order they are written. */
export const LIST_SECTIONS: ListSection[] = [
  {
    key: 'todos',
    title: 'Todos',
    read(line) {
      const match = TODO.exec(line);
      return match ? { text: match[3]?.trim() ?? '', done: match[2]?.toLowerCase() === 'x' } : undefined;
    },
    write: ({ text, done }: Todo, previous = '') => `${TODO.exec(previous)?.[1] ?? '- '}[${done ? 'x' : ' '}] ${text}`,
  },
  records('artifacts', 'Artifacts', 'ref', ({ kind = null, ref, note = null, by = null, ts = null }) => ({
    kind,
    ref,
    note,
    by,
    ts,
  })),
  records('comments', 'Comments', 'text', ({ ts = null, by = null, text }) => ({ ts, by, text })),
  records('history', 'History', 'action', ({ ts = null, action, by = null }) => ({ ts, action, by })),
];

type Json = Record<string, unknown>;

/** A section whose lines each hold JSON. `members` puts the keys in order, with null for whatever is missing. */
function records(
  key: ListSection['key'],
  title: string,
  required: string,
  members: (json: Json) => object,
): ListSection {
  return {
    key,
    title,
    read(line) {
      const json = tryJson(line) as Json | undefined;
      return typeof json?.[required] === 'string' ? (members(json) as Item) : undefined;
    },
    write: (item) => toJson(members({ ...item })),
  };
}
