import type { Advice } from '../base/errors.ts';
import type { Roles } from '../engines/agent-resolver.ts';
import type { Usage } from '../engines/engine.ts';
import type { Spend } from './spend.ts';

export const JOURNAL_VERSION = 2;

export type Outcome = 'passed' | 'failed' | 'below-threshold' | 'stopped';

export const EXIT_CODES: Record<Outcome, number> = { passed: 0, failed: 1, 'below-threshold': 3, stopped: 4 };

/** All that is needed to run a workflow again from its start. */
export interface RunStart {
  workflow: string;
  /** The version of the workflow that began the run. */
  workflowVersion?: number;
  /** What the run is about: a task's path, a ticket's id, or the first words of a request. */
  subject: string;
  input: unknown;
  roles: Roles;
  /** The model that the user was chatting with. */
  currentModel?: string;
  /** Only when given with --budget; otherwise the config decides, at each start. */
  budgetUsd?: number;
  /** What the config allowed at the time, so that a later change to it does not rewrite the past. */
  configuredUsd?: number;
  /** Whether it was begun with --sandbox, which then holds at every start. */
  requiresSandbox?: boolean;
  /** What an agent of an earlier run on the same work did to the files that judge it. */
  tampered?: Tampered;
}

/** The text of files before and after an agent changed them, by path from the project's root. Null is no file. */
export type Tampered = Record<string, { before: string | null; after: string | null }>;

export interface Issue extends Advice {
  text: string;
  blocking?: boolean;
  kind?: 'architecture' | 'implementation';
  /** In a re-review of code: whether the issue was open already, was caused by the latest changes, or is neither. */
  about?: 'open' | 'regression' | 'new';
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
  /** The git tree that a round of the code gate judged. */
  tree?: string;
  /** What judged the round. Later changes to the config never apply to it. */
  settings?: RoundSettings;
}

export interface RoundSettings {
  threshold: number;
  /** The lowest score that any one criterion may have. */
  floor?: number;
  panel?: { lenses: string[]; approvals?: number };
  checks?: string[];
}

export type EvidenceLevel = 'proven' | 'checked' | 'unchecked';

/** A finding with the reviewer's ruling. One that is not accepted fails its round at any score. */
export interface RuledFinding {
  id: string;
  kind: string;
  text: string;
  accepted: boolean;
  /** The reviewer's reason, where it ruled. */
  reason?: string;
}

/** What code found out about the work by running things. */
export interface EvidenceSummary {
  level: EvidenceLevel;
  findings: RuledFinding[];
  /** Why the work is less than proven. */
  reason?: string;
  /** Tests that fail without the change. */
  provingTests: string[];
  /** Changes to the source that no test notices. */
  untested: { path: string; line: number }[];
}

export interface RequirementVerdict {
  id: string;
  text: string;
  /** Null when the reviewer left the requirement unanswered. */
  met: boolean | null;
  /** Where it is met and which test shows it, or what is missing. */
  evidence?: string;
}

/** What a run asks of a person. */
export interface Question {
  id: string;
  text: string;
  /** Suggested answers. Any other text is an answer too. */
  options?: string[];
  /** In a fleet's result, the ticket whose job asks. */
  ticket?: string;
}

export interface JobSummary extends Spend {
  ticket: string;
  title: string;
  outcome: Outcome;
  /** Of the last code review. */
  score: number | null;
  verified: boolean;
  evidence?: EvidenceSummary;
  sandboxed?: boolean;
  /** What the sandbox refused the job's agents, or why it did not confine them. */
  sandboxNotes?: string[];
  /** On the integration branch. */
  commit?: string;
  /** Why it did not land, or what of it did not. */
  detail?: string;
  /** The code of what stopped it, such as `question` or `declined`. */
  cause?: string;
}

/** What a workflow hands back when it reaches its end. */
export interface WorkflowResult extends Advice {
  outcome: Outcome;
  /** One sentence on what happened. */
  message: string;
  score?: number | null;
  /** Written or changed, from the project's root. */
  files?: string[];
  /** The command to type next, without its `/` or `lemnos`: `['plan', '0010']`. */
  next?: string[];
  /** Other commands that a person may prefer to `next`. */
  alternatives?: string[][];
  /** Whether checks stand behind the result. */
  verified?: boolean;
  /** What is still wrong. */
  issues?: Issue[];
  /** How a revised document changed. */
  diff?: string;
  /** What the fleet did with each ticket. */
  jobs?: JobSummary[];
  /** What the run has to say to a person: a review's comments, a plan's decisions, or the hand-over of code. */
  report?: string;
  /** Where the hand-over is saved as Markdown, from the project's root. */
  reportFile?: string;
  evidence?: EvidenceSummary;
  requirements?: RequirementVerdict[];
  /** The coder's own account of its work. */
  summary?: string;
  /** What the run waits to be told. */
  questions?: Question[];
  /** The code of the error that ended the run, such as `budget` or `stopped`. */
  cause?: string;
}

export interface RunResult extends WorkflowResult, Spend {
  runId: string;
  workflow: string;
  score: number | null;
  files: string[];
  rounds: Round[];
  /** Turns taken, by step. */
  attempts: Record<string, number>;
  /** Tokens whose cost is unknown, and so not in `costUsd`. */
  unpricedTokens: number;
  /** Whether every check and every turn was confined. Absent in the results of older runs. */
  sandboxed?: boolean;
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
  /** When the provider said that it would answer again, in milliseconds since 1970. */
  retryAt?: number;
}

/** Something that needs a person while the run goes on. */
export interface Alert {
  event: 'blocked' | 'question' | 'permission';
  /** The ticket whose job it concerns, in a fleet. */
  ticket?: string;
}

export type NewEvent =
  | ({ type: 'started'; version: number } & RunStart)
  | { type: 'resumed'; budgetUsd?: number; configuredUsd?: number }
  | ({ type: 'turn-started' } & TurnStart)
  | ({ type: 'usage'; turn: number } & Usage)
  | ({ type: 'turn-ended'; turn: number } & TurnEnd)
  | { type: 'reply-rejected'; turn: number; problem: string }
  | ({ type: 'charge'; key: string } & Spend)
  | ({ type: 'log'; text: string } & Advice)
  | { type: 'working'; label: string; quiet?: boolean }
  | { type: 'value'; key: string; value: unknown }
  | { type: 'answer'; key: string; answer: unknown }
  | { type: 'round'; key: string; round: Round }
  | { type: 'note'; text: string }
  | { type: 'alert'; alert: Alert }
  | { type: 'finished'; result: RunResult };

export type RunEvent = NewEvent & { at: string };
