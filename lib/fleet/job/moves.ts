import { isVerification, nextStage, pairOf, previousStage, type Stage } from '../../tickets/stages.ts';
import type { Ticket } from '../../tickets/ticket.ts';

export interface Verdict {
  verdict: 'PASS' | 'FAIL' | 'UNCLEAR';
  reason: string;
  /** In a verification stage: the code does what the paired document says, and the document is wrong. */
  fault?: 'code' | 'document';
}

export type Step =
  { kind: 'advance' | 'back' | 'again'; to: Stage } | { kind: 'land' } | { kind: 'block'; cause: string };

/** A document that a stage wrote in its worktree, for the main checkout. */
export interface WrittenDocument {
  path: string;
  text: string;
  before?: string;
}

/** What came of one visit to a stage. The job journals it, and the coordinator carries it out on the ticket. */
export interface Move extends Verdict {
  from: Stage;
  step: Step;
  documents: WrittenDocument[];
  /** Of the plan, when the stage wrote it. */
  plan?: { hash: string; checklist: string[] };
}

/** Where a verdict takes a ticket. `earlier` are the job's moves so far. */
export function decide(
  ticket: Ticket,
  from: Stage,
  { verdict, reason, fault }: Verdict,
  earlier: Move[],
  maxSendBacks: number,
): Step {
  const here = { ...ticket, stage: from };
  if (verdict === 'PASS') {
    const to = ticket.stage === null ? undefined : nextStage(here);
    return to ? { kind: 'advance', to } : { kind: 'land' };
  }
  if (verdict === 'UNCLEAR') {
    const isSecond = earlier.at(-1)?.step.kind === 'again';
    return isSecond
      ? { kind: 'block', cause: `The verdict on ${from} was unclear twice: ${reason}` }
      : { kind: 'again', to: from };
  }
  if (earlier.filter(({ step }) => step.kind === 'back').length >= maxSendBacks) {
    return { kind: 'block', cause: `${from} failed after ${maxSendBacks} send-backs: ${reason}` };
  }
  if (isVerification(from)) return { kind: 'back', to: fault === 'document' ? pairOf(from) : 'implementation' };
  return { kind: 'back', to: previousStage(here) ?? from };
}
