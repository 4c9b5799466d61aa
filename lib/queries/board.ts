import type { Project } from '../base/project.ts';
import { revisionOf } from '../base/revision.ts';
import { NEEDS_HUMAN } from '../tickets/blockers.ts';
import { inClaimOrder } from '../tickets/claims.ts';
import { STAGES } from '../tickets/stages.ts';
import { openStore } from '../tickets/store.ts';
import { isDone, STATUSES, type TicketFields } from '../tickets/ticket.ts';
import type { TicketFile } from '../tickets/ticket-file.ts';
import { liveTickets, projectsBeside } from './live-tickets.ts';
import { countSendBacks, sendBacksOf } from './send-backs.ts';

const ATTENTION_SHOWN = 3;

type ExactFilters = Partial<Record<'sprint' | 'status' | 'stage' | 'priority' | 'type' | 'role', string>>;

interface Filters extends ExactFilters {
  search?: string;
  label?: string;
  attention?: boolean;
}

interface BoardQuery extends Filters {
  project?: string;
  columns: 'status' | 'stage';
  limit: number;
  archived?: boolean;
}

export type Card = ReturnType<typeof cardOf>;

export function readBoard(project: Project, { project: name, columns: key, limit, archived, ...filters }: BoardQuery) {
  const warnings: string[] = [];
  const store = openStore(project, { name, warn: (message) => warnings.push(message) });
  const all = archived
    ? store.folder.readAll({ archived }).filter(({ fields }) => fields.archived)
    : liveTickets(store);
  const matching = inBoardOrder(all.filter(matcher(filters)));
  const columns = new Map<string, TicketFile[]>((key === 'stage' ? STAGES : STATUSES).map((each) => [each, []]));
  for (const file of matching) {
    if (key === 'stage' && isDone(file.fields)) continue;
    const column = file.fields[key] ?? '';
    if (!columns.get(column)?.push(file)) columns.set(column, [file]);
  }
  const waiting = matching.filter(({ fields }) => needsPerson(fields));
  const [roles, labels] = [new Set<string>(), new Set<string>()];
  for (const { fields } of all) {
    roles.add(fields.role);
    for (const label of fields.labels) labels.add(label);
  }
  return {
    ...projectsBeside(store),
    sprints: store.sprints(),
    roles: [...roles].sort(),
    labels: [...labels].sort(),
    by: key,
    total: all.length,
    matching: matching.length,
    attention: firstCards(waiting, ATTENTION_SHOWN),
    columns: Array.from(columns, ([name, files]) => ({ name, ...firstCards(files, limit) })),
    sendBacks: key === 'stage' ? countSendBacks(matching) : [],
    warnings,
  };
}

export function needsPerson(ticket: TicketFields): boolean {
  return (ticket.blocked && !isDone(ticket)) || ticket.stale !== null;
}

function matcher({ search = '', label, attention, ...exact }: Filters) {
  const words = folded(search).match(/\S+/g) ?? [];
  const wanted = Object.entries(exact).filter(([, value]) => value);
  return (file: TicketFile) => {
    const { fields } = file;
    return (
      wanted.every(([key, value]) => fields[key as keyof typeof exact] === value) &&
      (!label || fields.labels.includes(label)) &&
      (!attention || needsPerson(fields)) &&
      words.every((word) => textOf(file).includes(word))
    );
  };
}

const texts = new WeakMap<TicketFile, string>();

/** The searchable text of a ticket: what people wrote. The file itself would also match on the names of its fields. */
function textOf(file: TicketFile): string {
  let text = texts.get(file);
  if (text === undefined) {
    const { id, title, description, labels, assignee, epic, blocker, acceptance_criteria, ...rest } = file.ticket;
    const notes = [...rest.todos, ...rest.comments, ...rest.sections].map((note) => note.text);
    const byHand = [...rest.sections.map((section) => section.title), ...rest.quarantined];
    text = folded(
      [id, title, description, labels, assignee, epic, blocker, acceptance_criteria, notes, byHand].join('\n'),
    );
    texts.set(file, text);
  }
  return text;
}

/** Without case and accents, which people leave out when they search: "е" finds "ё". */
function folded(text: string): string {
  return text
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
}

function inBoardOrder(files: TicketFile[]): TicketFile[] {
  const fileOf = new Map(files.map((file) => [file.fields, file]));
  return inClaimOrder([...fileOf.keys()])
    .sort((a, b) => Number(needsPerson(b)) - Number(needsPerson(a)))
    .map((ticket) => fileOf.get(ticket) as TicketFile);
}

function firstCards(files: TicketFile[], limit: number) {
  return { total: files.length, cards: files.slice(0, limit).map(cardOf) };
}

export function cardOf(file: TicketFile) {
  const { id, title, type, status, stage, priority, labels, assignee, sprint, story_points, ...ticket } = file.ticket;
  return {
    ...{ id, title, type, status, stage, priority, labels, assignee, sprint, story_points },
    depends_on: ticket.depends_on,
    revision: revisionOf(file.raw),
    /** Why the ticket needs a person. */
    trouble: needsPerson(file.fields)
      ? (ticket.blocker ?? ticket.stale ?? 'blocked').replace(`${NEEDS_HUMAN}: `, '')
      : null,
    todos: { done: ticket.todos.filter(({ done }) => done).length, total: ticket.todos.length },
    sendBacks: sendBacksOf(file).length,
  };
}
