// Moves between stages, to combine inside `store.edit`.
import { UsageError } from '../base/errors.ts';
import { block, log, requireStatus } from './changes.ts';
import {
  isStage,
  nextStage,
  pairOf,
  previousStage,
  roleOf,
  STAGES,
  type Stage,
  stageNumber,
  stageOf,
} from './stages.ts';
import type { Ticket } from './ticket.ts';

/** Moves a ticket to the next stage of its route, once this one's work is finished. */
export function advance(ticket: Ticket): void {
  const next = requireNext(ticket);
  requireStatus(ticket, 'advance', ['in-review', 'done']);
  if (ticket.blocked && ticket.status !== 'done') {
    throw new UsageError('blocked', `${ticket.id} is blocked: ${ticket.blocker}. Clear the block first.`);
  }
  Object.assign(ticket, { blocked: false, blocker: null });
  moveOn(ticket, next);
  log(ticket, `advanced to ${next}`);
}

/** Moves a ticket to the next stage of its route, because this one needs no work. */
export function pass(ticket: Ticket, reason: string): void {
  const next = requireNext(ticket);
  logPassed(ticket, stageOf(ticket), reason);
  moveOn(ticket, next);
}

/** Moves a ticket back to any stage, to be worked on again. The ticket is not blocked. */
export function moveBack(ticket: Ticket, stage: Stage, reason: string): void {
  enter(ticket, stage);
  log(ticket, `sent back to ${stage}: ${reason}`);
}

/** Moves a ticket back one stage, and blocks it until someone has seen why. */
export function sendBack(ticket: Ticket, reason: string): void {
  const [from, to] = [stageOf(ticket), previousStage(ticket)];
  if (!to) throw new UsageError('first-stage', `${ticket.id} is at ${from}, the first stage. Block it instead.`);
  enter(ticket, to);
  block(ticket, `sent back from ${from}: ${reason}`, `sent back to ${to}: ${reason}`);
}

/** Moves a ticket across the V to the paired stage, and blocks it until someone has seen why. */
export function reportHorizontal(ticket: Ticket, reason: string): void {
  const from = stageOf(ticket);
  enter(ticket, pairOf(from));
  block(ticket, `reported from ${from}: ${reason}`, `reported to ${pairOf(from)}: ${reason}`);
}

/** Restarts the ticket's stage, after a review that could not decide. */
export function retryStage(ticket: Ticket, reason: string): void {
  enter(ticket, stageOf(ticket));
  log(ticket, `review doubt retry (1/1) for stage ${ticket.stage}: ${reason}`);
}

export interface PastMove {
  kind: 'advanced' | 'passed' | 'sent back' | 'reported' | 'retried' | 'moved';
  to: Stage;
}

/** Reads back a line of history that a change of stage wrote. */
export function readMove(action: string): PastMove | undefined {
  const [, kind, named] = /^(advanced|sent back|reported|moved) to ([a-z-]+)/.exec(action) ?? [];
  const retried = /^review doubt retry .*? for stage ([a-z-]+)/.exec(action)?.[1];
  const to = named ?? retried ?? STAGES[Number(/^stage (\d+) passed:/.exec(action)?.[1])] ?? null;
  return isStage(to) ? { kind: (kind ?? (retried ? 'retried' : 'passed')) as PastMove['kind'], to } : undefined;
}

/** Whether the ticket's own history shows that it got past `stage`. */
export function hasLeft({ history }: Ticket, stage: Stage): boolean {
  return history.some(({ action }) => {
    const move = readMove(action);
    return (move?.kind === 'advanced' || move?.kind === 'passed') && move.to === STAGES[stageNumber(stage)];
  });
}

function requireNext(ticket: Ticket): Stage {
  const next = nextStage(ticket);
  if (next) return next;
  throw new UsageError('last-stage', `${ticket.id} is at ${ticket.stage}, the last stage. Set its status to done.`);
}

function moveOn(ticket: Ticket, next: Stage): void {
  const skipped = STAGES.slice(stageNumber(stageOf(ticket)), stageNumber(next) - 1);
  for (const stage of skipped) logPassed(ticket, stage, 'skipped on the light route');
  enter(ticket, next);
}

function logPassed(ticket: Ticket, stage: Stage, reason: string): void {
  log(ticket, `stage ${stageNumber(stage)} passed: ${reason}`);
}

function enter(ticket: Ticket, stage: Stage): void {
  Object.assign(ticket, { stage, role: roleOf(stage), status: 'product-backlog', assignee: null });
}
