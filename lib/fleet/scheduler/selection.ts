import { type Advice, adviceToRun } from '../../base/errors.ts';
import { isUnder } from '../../base/files.ts';
import { dependenciesFirst, dependentsOf } from '../../base/graph.ts';
import { oneLine } from '../../base/text.ts';
import { formatIssue } from '../../runs/describe.ts';
import type { Issue } from '../../runs/events.ts';
import { inClaimOrder } from '../../tickets/claims.ts';
import { lookupIn, openDependencies } from '../../tickets/dependencies.ts';
import { type ReadinessKind, readiness } from '../../tickets/readiness.ts';
import { isStage, stageNumber, stagesOnRoute } from '../../tickets/stages.ts';
import { isDone, isRunning, type Ticket } from '../../tickets/ticket.ts';
import { FLEET } from '../repository.ts';

const MAX_REASONS = 50;

/** Which tickets a fleet may take. */
export interface Scope {
  /** Only these. */
  ids?: string[];
  sprint?: string;
  includeStale?: boolean;
  /** Take them whatever their readiness, and without a stage too, as `dispatch` does. */
  force?: boolean;
}

export interface Traffic {
  /** Tickets that a job is working on or landing, in any process. */
  live: Set<string>;
  /** Tickets whose job was stopped or killed. */
  unfinished: Set<string>;
}

export function inScope({ id, sprint, archived, stage }: Ticket, scope: Scope): boolean {
  if (archived || (!scope.force && !isStage(stage))) return false;
  return (scope.ids?.includes(id) ?? true) && (scope.sprint === undefined || sprint === scope.sprint);
}

/** The tickets that could start now: unfinished jobs first, then the longest remaining path, then claim order. */
export function readyTickets(tickets: Ticket[], scope: Scope, { live, unfinished }: Traffic): Ticket[] {
  // A ticket has not landed while its job lives, whatever someone has set its status to.
  const truth = tickets.map((ticket) => (live.has(ticket.id) ? { ...ticket, status: 'in-progress' } : ticket));
  const kinds = new Map(readiness(truth).map(({ id, kind }) => [id, kind]));
  const lookup = lookupIn(truth);
  const isLeftOver = (ticket: Ticket) =>
    isRunning(ticket) ? ticket.assignee === FLEET : unfinished.has(ticket.id) && ticket.status.endsWith('-backlog');
  const isReady = (ticket: Ticket) => {
    if (live.has(ticket.id) || ticket.blocked || openDependencies(ticket, lookup).length) return false;
    const kind = kinds.get(ticket.id);
    return (
      kind === 'READY' ||
      (kind === 'STALE' && scope.includeStale) ||
      (isLeftOver(ticket) && (!ticket.stale || scope.includeStale)) ||
      (scope.force && !isDone(ticket))
    );
  };
  const ready = truth.filter(
    (ticket) =>
      (inScope(ticket, scope) || (isLeftOver(ticket) && inScope(ticket, { ...scope, force: true }))) && isReady(ticket),
  );
  const paths = remainingPaths(tickets);
  const rank = (ticket: Ticket) => (isLeftOver(ticket) ? Number.MAX_SAFE_INTEGER : (paths.get(ticket) ?? 0));
  return inClaimOrder(ready).sort((a, b) => rank(b) - rank(a));
}

/** Why each open ticket of `scope` is not being taken, with the remedy. Tickets in `except` are explained elsewhere. */
export function issuesNotTaken(tickets: Ticket[], scope: Scope, except: string[] = []): Issue[] {
  const isWork = ({ stage, labels }: Ticket) => stage !== null || !labels.includes('epic');
  const open = new Map(
    tickets
      .filter((ticket) => inScope(ticket, { ...scope, force: true }) && !isDone(ticket) && isWork(ticket))
      .map((ticket) => [ticket.id, ticket]),
  );
  const reasons = readiness(tickets).flatMap(({ id, kind, reason }) => {
    const ticket = open.get(id);
    if (!ticket || except.includes(id)) return [];
    const [remedy, advice] = remedyFor(ticket, kind) ?? [];
    return { text: `${id} is ${kind}: ${oneLine(reason)}${remedy ? `. ${remedy}` : ''}`, ...advice };
  });
  const more = reasons.splice(MAX_REASONS).length;
  return more ? [...reasons, { text: `${more} more.`, shellAdvice: '`lemnos ticket readiness` lists them.' }] : reasons;
}

/** The same, as lines for a shell. */
export function reasonsNotTaken(tickets: Ticket[], scope: Scope, except?: string[]): string[] {
  return issuesNotTaken(tickets, scope, except).map(formatIssue);
}

function remedyFor({ id, stage, status }: Ticket, kind: ReadinessKind): [remedy: string, Advice] | undefined {
  if (!isStage(stage)) return ['Give it one.', adviceToRun(`ticket update ${id} --stage implementation`)];
  if (kind === 'STALE') return ['Dispatch it to have it done again.', { shellAdvice: 'Or pass --include-stale.' }];
  if (status !== 'paused') return undefined;
  return ['Move it to the backlog.', adviceToRun(`ticket update ${id} --status product-backlog`)];
}

/** Whether the two name one file, or one names a folder that holds the other's. */
function shareFiles(a: Ticket, b: Ticket): boolean {
  const pathsOf = ({ files }: Ticket) => files.map((path) => path.replaceAll('\\', '/'));
  const [ours, theirs] = [pathsOf(a), pathsOf(b)];
  return ours.some((path) => isUnder(theirs, path)) || theirs.some((path) => isUnder(ours, path));
}

/** The order in which tickets would start if all took as long and all landed: each inner list starts together. */
export function forecast(
  tickets: Ticket[],
  scope: Scope,
  unfinished: Set<string>,
  concurrency: number,
  maxJobs: number,
): Ticket[][] {
  const waves: Ticket[][] = [];
  for (let board = tickets, room = maxJobs; ; ) {
    const wave = pickTogether(
      readyTickets(board, scope, { live: new Set(), unfinished }),
      [],
      Math.min(concurrency, room),
    );
    if (wave.length === 0) return waves;
    waves.push(wave);
    room -= wave.length;
    board = board.map((ticket) =>
      wave.includes(ticket) ? { ...ticket, status: 'done', stale: null, epic: null } : ticket,
    );
  }
}

/** The first of `ready`, at most `slots`, that share no file with each other or with `running`. */
export function pickTogether(ready: Ticket[], running: Ticket[], slots: number): Ticket[] {
  const picked: Ticket[] = [];
  for (const ticket of ready) {
    if (picked.length < slots && ![...running, ...picked].some((other) => shareFiles(ticket, other)))
      picked.push(ticket);
  }
  return picked;
}

/** For each open ticket, the stages left on the longest chain of tickets that starts with it. */
function remainingPaths(tickets: Ticket[]): Map<Ticket, number> {
  const open = new Map(tickets.filter((ticket) => !isDone(ticket)).map((ticket) => [ticket.id, ticket]));
  const edges = ({ depends_on }: Ticket) => depends_on.flatMap((id) => open.get(id) ?? []);
  const dependents = dependentsOf([...open.values()], edges);
  const paths = new Map<Ticket, number>();
  for (const ticket of dependenciesFirst([...open.values()], edges).reverse()) {
    const after = (dependents.get(ticket) ?? []).map((dependent) => paths.get(dependent) ?? 0);
    paths.set(ticket, stagesLeft(ticket) + Math.max(0, ...after));
  }
  return paths;
}

function stagesLeft(ticket: Ticket): number {
  const { stage } = ticket;
  return isStage(stage) ? stagesOnRoute(ticket).filter((each) => stageNumber(each) >= stageNumber(stage)).length : 0;
}
