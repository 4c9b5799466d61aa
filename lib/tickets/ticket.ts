export const TYPES = ['story', 'task', 'bug', 'spike'] as const;
export const STATUSES = ['product-backlog', 'sprint-backlog', 'in-progress', 'in-review', 'paused', 'done'] as const;
export const PRIORITIES = ['low', 'medium', 'high', 'critical'] as const;
export const ARTIFACT_KINDS = ['file', 'git', 'path', 'url', 'doc'] as const;
export const ROUTES = ['light', 'full'] as const;
export const TICKET_ID = /^[A-Za-z0-9][\w-]{0,99}$/;

export type Route = (typeof ROUTES)[number];

/** One of `Known`, unless a person typed something else into the file: reading is lenient, and the doctor tells. */
type OneOf<Known extends readonly string[]> = Known[number] | (string & {});

export interface Todo {
  text: string;
  done: boolean;
}

interface Stamp {
  ts: string | null;
  by: string | null;
}

export interface Artifact extends Stamp {
  kind: OneOf<typeof ARTIFACT_KINDS>;
  ref: string;
  note: string | null;
}

export interface Comment extends Stamp {
  text: string;
}

export interface HistoryEntry extends Stamp {
  action: string;
}

/** A ticket as plain data, with the field names that the files and the tools use. */
export interface Ticket {
  id: string;
  title: string;
  description: string;
  type: OneOf<typeof TYPES>;
  status: OneOf<typeof STATUSES>;
  blocked: boolean;
  blocker: string | null;
  /** The status that a blocked ticket has once it is unblocked. */
  readonly resume_to: string | null;
  sprint: string | null;
  story_points: number;
  priority: OneOf<typeof PRIORITIES>;
  role: string;
  stage: string | null;
  model: string | null;
  assignee: string | null;
  acceptance_criteria: string[];
  labels: string[];
  epic: string | null;
  basis: string | null;
  depends_on: string[];
  /** A ticket without a route walks all ten stages. */
  route: OneOf<typeof ROUTES> | null;
  /** The paths that the work is expected to touch. */
  files: string[];
  /** The document it was mapped from, relative to the store's root; `<file>#<item>` for an item of a backlog. */
  mapped_from: string | null;
  /** Fingerprints of what the document said, which tell its values from those that a person set. */
  mapped_values: string | null;
  /** The plan's hash when the ticket was last mapped. A different one makes the ticket stale. */
  plan_hash: string | null;
  /** Why the work needs another look. It lasts until the ticket is next started or finished. */
  stale: string | null;
  artifacts: Artifact[];
  todos: Todo[];
  created_at: string | null;
  updated_at: string | null;
  history: HistoryEntry[];
  comments: Comment[];
  /** The sections that a person added to the file. */
  readonly sections: { title: string; text: string }[];
  /** Record lines that could not be read, as `<Section>: <line>`. They stay in the file. */
  readonly quarantined: string[];
  readonly archived: boolean;
}

/** What the front matter holds, which is much quicker to read than the rest. */
export type TicketFields = Omit<
  Ticket,
  'description' | 'todos' | 'artifacts' | 'comments' | 'history' | 'sections' | 'quarantined'
>;

/** The label of a ticket that only verifies, and so may pass with no change. */
export const CHECKPOINT = 'checkpoint';

export function blankTicket(): Ticket {
  return {
    id: '',
    title: '',
    description: '',
    type: 'task',
    status: 'product-backlog',
    blocked: false,
    blocker: null,
    resume_to: null,
    sprint: null,
    story_points: 0,
    priority: 'medium',
    role: 'developer',
    stage: null,
    model: null,
    assignee: null,
    acceptance_criteria: [],
    labels: [],
    epic: null,
    basis: null,
    depends_on: [],
    route: null,
    files: [],
    mapped_from: null,
    mapped_values: null,
    plan_hash: null,
    stale: null,
    artifacts: [],
    todos: [],
    created_at: null,
    updated_at: null,
    history: [],
    comments: [],
    sections: [],
    quarantined: [],
    archived: false,
  };
}

/** The status of a ticket that waits to be taken. */
export function backlogStatus({ sprint }: Pick<TicketFields, 'sprint'>): string {
  return sprint ? 'sprint-backlog' : 'product-backlog';
}

export function isDone(ticket: TicketFields | undefined): boolean {
  return ticket?.status === 'done';
}

export function isRunning({ status }: TicketFields): boolean {
  return status === 'in-progress' || status === 'in-review';
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function now(): string {
  return new Date().toISOString();
}
