import type { Stage } from '../stages.ts';
import type { Todo } from '../ticket.ts';

/** One piece of work, as its documents describe it. Paths start at the project's root. */
export interface WorkItem {
  /** The file, or `<file>#<id>` for an item of a backlog. It finds the ticket again. */
  source: string;
  title: string;
  /** The line that the title starts on. Format 1 took the end of it for the whole title. */
  firstLine?: string;
  description: string;
  priority: string;
  state: 'open' | 'blocked' | 'done';
  acceptance_criteria: string[];
  labels: string[];
  files: string[];
  todos: Todo[];
  documents: { path: string; note: string }[];
  /** The document that covers each stage. */
  covers: Partial<Record<Stage, string>>;
  /** Why the light route writes no plan for it, if it writes none. */
  skipsPlanning?: string;
  plan?: { path: string; hash: string };
  /** The sources of the item's epic, and of the items it waits for. */
  epic?: string;
  dependsOn: string[];
  /** Dependencies that name no item, as written. */
  unresolved: string[];
  /** How to mark the item as done in its backlog. A file that another program generates has no such edit. */
  tick?: { path: string; edit(raw: string): string };
}

/** What one file asks for, whatever its format. */
export interface Outline {
  format:
    | 'task'
    | 'plan'
    | 'feature'
    | 'hepha'
    | 'spec-kit'
    | 'OpenSpec'
    | 'Kiro'
    | 'Task Master'
    | 'Backlog.md'
    | 'beads';
  file: string;
  /** The items are only some of the backlog's. */
  isPartial?: boolean;
  epic?: WorkItem;
  items: WorkItem[];
  warnings: string[];
}

export function workItem(fields: Partial<WorkItem> & Pick<WorkItem, 'source' | 'title'>): WorkItem {
  return {
    description: '',
    priority: 'medium',
    state: 'open',
    acceptance_criteria: [],
    labels: [],
    files: [],
    todos: [],
    documents: [],
    covers: {},
    dependsOn: [],
    unresolved: [],
    ...fields,
  };
}

/** A task or a backlog says what is wanted. A design says how, and a plan also settles the architecture it rests on. */
export function coverage(request: string, architecture?: string, design?: string): WorkItem['covers'] {
  return { requirements: request, system: request, architecture: architecture ?? design, design };
}

/** The documents that exist, from their notes and paths. */
export function documentList(paths: Record<string, string | undefined>): WorkItem['documents'] {
  return Object.entries(paths).flatMap(([note, path]) => (path ? { path, note } : []));
}
