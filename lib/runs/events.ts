import type { Roles } from '../engines/agent-resolver.ts';
import type { Usage } from '../engines/engine.ts';

export const JOURNAL_VERSION = 1;

export type Outcome = 'passed' | 'failed' | 'below-threshold' | 'stopped';

export const EXIT_CODES: Record<Outcome, number> = { passed: 0, failed: 1, 'below-threshold': 3, stopped: 4 };

/** All that is needed to run a workflow again from its start. */
export interface RunStart {
  workflow: string;
  /** What the run is about: a task's path, a ticket's id, or the first words of a request. */
  subject: string;
  input: unknown;
  roles: Roles;
  /** The model that the user was chatting with. */
  currentModel?: string;
  /** Only when given with --budget; otherwise the config decides, at each start. */
  budgetUsd?: number;
}

export interface Issue {
  text: string;
  blocking?: boolean;
  kind?: 'architecture' | 'implementation';
}

/** One pass through a gate. */
export interface Round {
  /** `plan` or `code`. */
  gate: string;
  round: number;
  /** Null when the round ended before a review, on red checks or an empty diff. */
  score: number | null;
  scores: Record<string, number>;
  passed: boolean;
  issues: Issue[];
  /** Each lens's total, where a panel reviewed. */
  panel?: Record<string, number>;
}

export interface JobSummary extends Usage {
  ticket: string;
  title: string;
  outcome: Outcome;
  /** Of the last code review. */
  score: number | null;
  verified: boolean;
  /** On the integration branch. */
  commit?: string;
  /** Why it did not land, or what of it did not. */
  detail?: string;
}

/** What a workflow hands back when it reaches its end. */
export interface WorkflowResult {
  outcome: Outcome;
  /** One sentence on what happened. */
  message: string;
  score?: number | null;
  /** Written or changed, from the project's root. */
  files?: string[];
  /** The command to type next, without its `/` or `lemnos`: `['plan', '0010']`. */
  next?: string[];
  /** Whether checks stand behind the result. */
  verified?: boolean;
  /** What is still wrong. */
  issues?: Issue[];
  /** How a revised document changed. */
  diff?: string;
  /** What the fleet did with each ticket. */
  jobs?: JobSummary[];
  /** What a review or a delegated task has to say, for a person to read. */
  report?: string;
}

export interface RunResult extends WorkflowResult, Usage {
  runId: string;
  workflow: string;
  score: number | null;
  files: string[];
  rounds: Round[];
  /** Turns taken, by step. */
  attempts: Record<string, number>;
  /** Tokens whose cost is unknown, and so not in `costUsd`. */
  unpricedTokens: number;
  notes: string[];
}

export interface TurnStart {
  /** Counted from 1 within the run. */
  turn: number;
  /** The place in the workflow, the same on every replay. */
  key: string;
  step: string;
  label: string;
  attempt: number;
  agent: string;
  model?: string;
}

/** A turn with neither a reply nor an error was interrupted, and uses up no attempt. */
export interface TurnEnd {
  reply?: string;
  error?: string;
  /** The rate limit or outage that interrupted it. */
  unavailable?: string;
}

export type NewEvent =
  | ({ type: 'started'; version: number } & RunStart)
  | { type: 'resumed'; budgetUsd?: number }
  | ({ type: 'turn-started' } & TurnStart)
  | ({ type: 'usage'; turn: number } & Usage)
  | ({ type: 'turn-ended'; turn: number } & TurnEnd)
  | { type: 'reply-rejected'; turn: number; problem: string }
  | ({ type: 'charge'; key: string } & Usage)
  | { type: 'log'; text: string }
  | { type: 'working'; label: string; quiet?: boolean }
  | { type: 'value'; key: string; value: unknown }
  | { type: 'round'; key: string; round: Round }
  | { type: 'note'; text: string }
  | { type: 'finished'; result: RunResult };

export type RunEvent = NewEvent & { at: string };
