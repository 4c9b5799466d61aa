import type { Plan } from '../documents/plan.ts';
import type { RunSummary } from '../runs/summaries.ts';
import { isDone, isRunning, type Ticket } from '../tickets/ticket.ts';

export type TaskState = 'new' | 'planned' | 'plan-short' | 'in-progress' | 'code-short' | 'accepted' | 'done';

/** What work needs from a person, most urgent first: an answer, a blocker cleared, or `fleet accept`. */
export const ATTENTIONS = ['waiting', 'blocked', 'landed'] as const;
export type Attention = (typeof ATTENTIONS)[number];

export interface Progress {
  done: number;
  total: number;
}

export interface Standing<State> {
  state: State;
  /** People are shown this in place of `state`, which keeps to the values that programs know. */
  attention: Attention | null;
}

export interface TaskFacts {
  closed: boolean;
  plan: Plan | undefined;
  progress: Progress;
  /** The last /orch, unless the task has been planned again since. */
  orch: RunSummary | undefined;
  /** Whether a person took the work of that /orch, or of a done ticket's job, although it fell short. */
  isAccepted: boolean;
  ticket: Ticket | undefined;
  /** Whether a run on the task, or the job of its ticket, waits for an answer. */
  isWaiting: boolean;
  /** Whether the ticket's work is on the integration branch, and not in the user's. */
  isUnmerged: boolean;
}

/** Weighs a task's documents, runs and ticket against each other. */
export function taskStanding(facts: TaskFacts): Standing<TaskState> {
  const { closed, ticket, isWaiting, isUnmerged } = facts;
  if (isWaiting) return { state: 'in-progress', attention: 'waiting' };
  if (isDone(ticket)) return { state: facts.isAccepted ? 'accepted' : 'done', attention: isUnmerged ? 'landed' : null };
  if (closed) return { state: 'done', attention: null };
  const state = facts.isAccepted ? 'accepted' : stateOf(facts);
  if (!ticket || (isFinished({ state }) && isOvertaken(ticket, facts.orch))) return { state, attention: null };
  if (ticket.blocked) return { state: 'in-progress', attention: 'blocked' };
  // The ticks of a ticket that has landed and been reopened are those of its earlier work.
  const isReopened = ticket.artifacts.some(({ kind }) => kind === 'git');
  return { state: isRunning(ticket) || isReopened ? 'in-progress' : state, attention: null };
}

export function isFinished({ state }: { state: TaskState | FeatureState }): boolean {
  return state === 'done' || state === 'accepted';
}

export type FeatureState = 'new' | 'decomposed' | 'in-progress' | 'done';

export function featureStanding(tasks: Standing<TaskState>[], isWaiting: boolean): Standing<FeatureState> {
  const isUntouched = tasks.every(({ state }) => state === 'new');
  const state =
    tasks.length === 0 ? 'new' : tasks.every(isFinished) ? 'done' : isUntouched ? 'decomposed' : 'in-progress';
  const urgent = ATTENTIONS.find((wanted) => tasks.some(({ attention }) => attention === wanted)) ?? null;
  // A feature has landed only when all of it has.
  return { state, attention: isWaiting ? 'waiting' : urgent === 'landed' && state !== 'done' ? null : urgent };
}

/** Whether /orch took the task up after the last change to its ticket. */
function isOvertaken(ticket: Ticket, orch: RunSummary | undefined): boolean {
  return orch !== undefined && Date.parse(orch.startedAt) > (Date.parse(ticket.updated_at ?? '') || 0);
}

function stateOf({ plan, progress: { done, total }, orch }: TaskFacts): TaskState {
  const outcome = orch?.result?.outcome;
  if (outcome === 'below-threshold') return 'code-short';
  if (outcome === 'passed' || (total > 0 && done === total)) return 'done';
  if (orch || done > 0) return 'in-progress';
  if (!plan) return 'new';
  return plan.review?.outcome === 'below-threshold' ? 'plan-short' : 'planned';
}
