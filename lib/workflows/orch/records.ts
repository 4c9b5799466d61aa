// What /orch keeps in its journal.
import type { Step } from '../../evidence/browser/path.ts';
import type { Check, CheckResult } from '../../evidence/checks.ts';
import type { Evidence } from '../../evidence/gather.ts';
import type { Issue, RequirementVerdict, Round, RuledFinding } from '../../runs/events.ts';
import { Key } from '../../runs/key.ts';
import type { RunState } from '../../runs/state.ts';
import type { Source, TaskSource } from '../background.ts';
import type { Review } from '../gate.ts';

/** Where a piece of work began. */
export interface Baseline {
  /** The working tree then, the user's own edits included. Changes are measured from it. */
  tree: string;
  head: string | undefined;
  checks: Check[];
  /** The checks came from the config, and were not detected. */
  configured?: boolean;
  /** Paths that differ from `tree` and are no part of the work, such as those copied into a worktree. */
  ignoring?: string[];
  /** The id of the run whose refs hold the work's trees, when that is an earlier run. */
  holder?: string;
}

/** Work that an earlier run, or an earlier stage of a job, left to go on with. */
export interface EarlierWork {
  baseline: Baseline;
  issues: Issue[];
  /** The last round that was reviewed. Its review is used again if nothing has changed since. */
  reviewed?: CodeRound;
  /** A tree that the reviewer of a later stage has read. Tests that it adds to `reviewed` need no further review. */
  readByStage?: string;
  /** The commit of a job's own work, when the tree is its merge with a baseline that holds other tickets' work. */
  mergedWork?: string;
  /** The commands of the checks, if the last round ended on red ones. */
  failedChecks?: string[];
  /** The coder's latest path through the app. */
  browse?: Step[];
  /** The coder has been asked once for a test that needs the change. */
  askedForProof?: boolean;
}

export interface OrchInput {
  task: string;
  /** The plan's path. It is absent with --no-plan. */
  plan?: string;
  earlier?: EarlierWork;
  /** What the user wants changed, in their own words. */
  revise?: string;
  /** The task was finished before this run, so there is nothing to do but what `revise` asks. */
  followsUp?: boolean;
  /** Judges the work as it is, and gives the coder no turn. */
  judgeOnly?: boolean;
  /** Judges the work as it is, and gives the coder a turn only if it falls short. */
  judgeFirst?: boolean;
  /** The task only verifies, so an empty diff goes to the reviewer like a claim of `no-change`. */
  onlyVerifies?: boolean;
  /** The work was taken to be small, and the coder may say that it is not. */
  assumedSmall?: boolean;
  /** The text of the task that /quick drafted. The run creates the file, so that `undo` takes it back too. */
  quickTask?: string;
}

/** All that the coder and the reviewer are held to, read once so that an agent cannot change it. */
export interface Assignment extends Baseline {
  task: TaskSource;
  plan: Source | undefined;
  architecture: Source | undefined;
  background: Source[];
  /** The issues that the plan's review left open. */
  planRemarks?: string[];
  /** The files that the task says it will change, if it says. */
  expectedFiles?: string[];
  changesUi?: boolean;
  /** The task changes a user interface, and nothing can check one. */
  unverifiable: boolean;
}

/** The working tree as the run last saw it. */
export interface Work {
  tree: string;
  /** The baseline with the user's later edits in it, so that the diff from here is the coder's work alone. */
  base: string;
  /** True during a coder's turn, and so also after a kill in one. */
  isCoding?: boolean;
  /** How often the tree has changed while neither a coder nor a check was at work. */
  outsideEdits: number;
  /** How often something hinted at the user's hand while a coder or a check was at work, such as a commit. */
  mixedEdits?: number;
  /** The first of the files that changed while no coder or check was at work. */
  editedOutside: string[];
  /** The diff of the latest such change, if it was made during a review and so might be the reviewer's. */
  patchDuringReview?: string;
}

/** A finished round: the tree, all that was found out about it, and the verdict. */
export interface CodeRound extends Pick<Work, 'tree' | 'base' | 'outsideEdits' | 'mixedEdits'> {
  verdict: Round;
  /** The coder had a turn in it. Otherwise the round only judged the tree again. */
  coded: boolean;
  /** The coder's latest account of its work. */
  summary?: string;
  /** The coder's latest valid path through the app. */
  browse?: Step[];
  /** Why the path in its latest reply was refused. */
  browseProblem?: string;
  /** The coder says that nothing had to change. */
  claimsNoChange?: boolean;
  /** Why the coder holds the plan to be wrong. It stays until a reviewer has ruled on it. */
  planObjection?: string;
  /** The coder says that the work is too large to do without a plan, which ends the run. */
  needsPlan?: boolean;
  files: string[];
  results: CheckResult[];
  /** Files that changed during every run of the checks, so that `results` are not quite those of `tree`. */
  unsettled?: string[];
  evidence?: Evidence;
  /** The round sent the work back for a test that needs it. */
  askedForProof?: boolean;
  review?: Review;
  /** A fingerprint of all that the review depended on, apart from the tree. */
  basis?: string;
  findings: RuledFinding[];
  requirements: RequirementVerdict[];
  /** New remarks of a re-review, which go to the report and block nothing. */
  remarks: Issue[];
}

export const BASELINE = new Key<Baseline>('baseline');
export const ASSIGNMENT = new Key<Assignment>('assignment');
export const WORK = new Key<Work>('work');
export const CHECKS = new Key<CheckResult[]>('checks');
/** The tree and the findings that a round last put before its reviewers, and how often those have changed. */
export const UNDER_REVIEW = new Key<{ tree: string; findings?: string; count: number }>('under-review');
/** The plan's ticks before the coder's turn. It is null between turns. */
export const TICKS_BEFORE = new Key<string[] | null>('ticks-before');
export const CODE_ROUND = new Key<CodeRound>('code-round');
/** The plan as it was rewritten after a round upheld the coder's objection. Null says that this failed. */
export const REVISED_PLAN = new Key<(Source & { before: string; diff: string }) | null>('revised-plan');
/** The run has decided to end, and leaves the work of this round. */
export const KEPT_ROUND = new Key<number>('kept-round');

/** A run's rounds, up to the one whose work it left. */
export function keptRounds(run: RunState): CodeRound[] {
  return CODE_ROUND.all(run).slice(0, KEPT_ROUND.in(run));
}
