import { type Lookup, lookupIn, openDependencies } from './dependencies.ts';
import { hasLeft } from './moves.ts';
import { isStage, STAGES, type Stage, stageNumber, upstreamOf } from './stages.ts';
import { compareText, isDone, isRunning, type Ticket, type TicketFields } from './ticket.ts';
import type { TicketFile } from './ticket-file.ts';

/** The kinds of readiness, in the order they are listed. */
const READINESS_KINDS = ['STALE', 'BLOCKED', 'WAIT_UPSTREAM', 'RUNNING', 'READY', 'NOT_APPLICABLE'] as const;
export type ReadinessKind = (typeof READINESS_KINDS)[number];

export interface Readiness {
  id: string;
  stage: string | null;
  kind: ReadinessKind;
  reason: string;
}

type Skimmed = Pick<TicketFile, 'fields' | 'ticket'>;

/** Finds the tickets of an epic at one stage: the newest that has finished it, and one that has not. */
type Chain = (epic: string | null, stage: Stage) => { finished?: TicketFields; open?: TicketFields };

/** A row for each live ticket. Pass the archived ones too, because others may wait for them. */
export function readiness(tickets: Ticket[]): Readiness[] {
  return readinessOfFiles(tickets.map((ticket) => ({ fields: ticket, ticket })));
}

/** Like `readiness`, but parses a ticket's history only where the answer depends on it. */
export function readinessOfFiles(files: Skimmed[]): Readiness[] {
  const tickets = files.map(({ fields }) => fields);
  const [lookup, chain] = [lookupIn(tickets), chainIn(tickets)];
  const rows = files
    .filter(({ fields }) => !fields.archived)
    .map((file) => {
      const [kind, reason] = judge(file, lookup, chain);
      return { id: file.fields.id, stage: file.fields.stage, kind, reason };
    })
    .sort((a, b) => compareText(a.id, b.id));
  return READINESS_KINDS.flatMap((wanted) => rows.filter(({ kind }) => kind === wanted));
}

function judge(file: Skimmed, lookup: Lookup, chain: Chain): [ReadinessKind, string] {
  const ticket = file.fields;
  const { stage, status } = ticket;
  if (!isStage(stage)) return ['NOT_APPLICABLE', stage ? `unknown stage ${stage}` : 'no stage'];
  if (ticket.blocked && !isDone(ticket)) return ['BLOCKED', ticket.blocker ?? 'blocked'];
  if (isRunning(ticket)) return ['RUNNING', ticket.assignee ? `${status} with ${ticket.assignee}` : status];
  if (status === 'paused') return ['NOT_APPLICABLE', 'paused'];

  const upstream = upstreamOf(stage);
  // The siblings of a mapped ticket are other tasks, and not earlier stages of its own.
  const epic = ticket.mapped_from ? null : ticket.epic;
  const input = upstream && chain(epic, upstream).finished;
  if (!isDone(ticket)) {
    const open = openDependencies(ticket, lookup).map((id) => (lookup(id) ? id : `${id} (not found)`));
    if (open.length) return ['WAIT_UPSTREAM', `depends on ${open.join(', ')}`];
    const awaited = upstream && openUpstream(chain, epic, upstream);
    if (awaited && !hasLeft(file.ticket, upstream))
      return ['WAIT_UPSTREAM', `${awaited.stage} is not finished: ${awaited.id} of its epic is open`];
  }
  if (ticket.stale) return ['STALE', ticket.stale];
  if (input && updatedAt(input) > updatedAt(ticket) && hasBeenWorkedOn(file.ticket)) {
    return ['STALE', `${input.id} (${upstream}) changed later`];
  }
  if (isDone(ticket)) return ['NOT_APPLICABLE', 'done'];
  return ['READY', !upstream ? 'first stage' : input ? `${upstream} is finished` : 'nothing upstream is open'];
}

/** The epic's open ticket at `upstream`, or else at the nearest earlier stage, unless a finished stage lies between. */
function openUpstream(chain: Chain, epic: string | null, upstream: Stage): TicketFields | undefined {
  if (!epic) return undefined;
  return STAGES.slice(0, stageNumber(upstream))
    .map((stage) => chain(epic, stage))
    .findLast(({ open, finished }) => open ?? finished)?.open;
}

function chainIn(tickets: TicketFields[]): Chain {
  const named = new Set(tickets.map(({ epic }) => epic));
  const byStageAndEpic = new Map<string, ReturnType<Chain>>();
  for (const ticket of tickets) {
    if (!ticket.stage) continue;
    const isFinished = isDone(ticket) || ticket.status === 'in-review';
    for (const epic of [ticket.id, ticket.epic]) {
      if (!epic || !named.has(epic)) continue;
      const key = `${ticket.stage} ${epic}`;
      const found = byStageAndEpic.get(key) ?? {};
      byStageAndEpic.set(key, found);
      if (isFinished && (!found.finished || updatedAt(ticket) > updatedAt(found.finished))) found.finished = ticket;
      if (!isFinished && !ticket.archived) found.open ??= ticket;
    }
  }
  return (epic, stage) => (epic && byStageAndEpic.get(`${stage} ${epic}`)) || {};
}

function hasBeenWorkedOn(ticket: Ticket): boolean {
  return isDone(ticket) || ticket.history.some(({ action }) => !action.startsWith('created'));
}

function updatedAt({ updated_at }: TicketFields): number {
  return Date.parse(updated_at ?? '') || 0;
}
