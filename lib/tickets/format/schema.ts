import type { Artifact, Comment, HistoryEntry, Todo } from '../ticket.ts';
import { type Kind, parseJson, toJson } from './values.ts';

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

/** The others are written once they have a value. */
export const KEYS = new Map<string, Kind>(
  Object.entries({
    ...STANDARD_KEYS,
    resume_to: 'word',
    basis: 'text',
    depends_on: 'list',
    route: 'word',
    files: 'list',
    mapped_from: 'text',
    mapped_values: 'text',
    plan_hash: 'text',
    stale: 'text',
  } as const),
);

export type Item = Todo | Artifact | Comment | HistoryEntry;

/** A section that holds one item to a line. */
export interface ListSection {
  key: 'todos' | 'artifacts' | 'comments' | 'history';
  title: string;
  read(line: string): Item | undefined;
  /** `previous` is the line that this one replaces. */
  write(item: Item, previous?: string): string;
}

const TODO = /^(\s*[-*+] +)\[([ xX]?)\](?:\s+(.*))?$/s;

/** In the order they are written. */
export const LIST_SECTIONS: ListSection[] = [
  {
    key: 'todos',
    title: 'Todos',
    read(line) {
      const [, bullet, box = '', text = ''] = TODO.exec(line) ?? [];
      return bullet ? { text: text.trim(), done: box.toLowerCase() === 'x' } : undefined;
    },
    write: ({ text, done }: Todo, previous = '') => `${TODO.exec(previous)?.[1] ?? '- '}[${done ? 'x' : ' '}] ${text}`,
  },
  records('artifacts', 'Artifacts', 'ref', ['kind', 'ref', 'note', 'by', 'ts']),
  records('comments', 'Comments', 'text', ['ts', 'by', 'text']),
  records('history', 'History', 'action', ['ts', 'action', 'by']),
];

function records(key: ListSection['key'], title: string, required: string, members: string[]): ListSection {
  const pick = (source: unknown) => {
    const record: Record<string, unknown> = {};
    for (const member of members) record[member] = (source as Record<string, unknown> | undefined)?.[member] ?? null;
    return record;
  };
  return {
    key,
    title,
    read(line) {
      const record = pick(parseJson(line));
      return typeof record[required] === 'string' ? (record as unknown as Item) : undefined;
    },
    write: (item) => toJson(pick(item)),
  };
}
