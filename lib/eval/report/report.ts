import type { EvidenceLevel } from '../../runs/events.ts';
import { hasUnknownCost, type Spend, sumUsage } from '../../runs/spend.ts';
import type { Arm } from '../arms.ts';
import type { Attempt } from '../attempt.ts';
import type { ValidCase } from '../grader.ts';
import type { Selection, Skipped } from '../selection.ts';
import { wilsonInterval } from './interval.ts';

export const LEVELS: EvidenceLevel[] = ['proven', 'checked', 'unchecked'];

export interface CaseSummary {
  id: string;
  /** Null for a case that was given as patches. */
  commit: string | null;
  base: string;
  request: string;
  failToPass: string[];
  /** How many other tests must go on passing. */
  passToPass: number;
}

/** Counts and totals over the attempts that an arm has finished. */
export interface ArmSummary extends Spend {
  cases: number;
  solved: number;
  /** The 95% confidence interval of the share that is solved. */
  interval: [low: number, high: number];
  passed: number;
  passedAndSolved: number;
  turns: number;
  seconds: number;
  /** All that the arm spent, over the cases that it solved. Null when it solved none, or a turn had no price. */
  costPerSolvedUsd: number | null;
  turnsPerSolved: number | null;
  evidence: Record<EvidenceLevel, { cases: number; solved: number }>;
}

export interface Report {
  /** Each case, with the attempts that have finished, by arm. */
  cases: (CaseSummary & { attempts: Record<string, Attempt> })[];
  skipped: Skipped[];
  arms: Record<string, ArmSummary>;
}

export function describeCase({ id, commit, base, request, failToPass, passToPass }: ValidCase): CaseSummary {
  return { id, commit: commit ?? null, base, request, failToPass, passToPass: passToPass.length };
}

export function buildReport({ cases, skipped }: Selection, arms: Arm[], attempts: Attempt[]): Report {
  const attemptsAt = ({ id }: ValidCase) =>
    Object.fromEntries(attempts.filter((each) => each.case === id).map((each) => [each.arm, each]));
  return {
    cases: cases.map((testCase) => ({ ...describeCase(testCase), attempts: attemptsAt(testCase) })),
    skipped,
    arms: Object.fromEntries(arms.map(({ name }) => [name, summarizeArm(attempts.filter(({ arm }) => arm === name))])),
  };
}

function summarizeArm(attempts: Attempt[]): ArmSummary {
  const tally = (some: Attempt[]) => ({ cases: some.length, solved: some.filter(({ solved }) => solved).length });
  const total = (key: 'turns' | 'seconds') => attempts.reduce((sum, attempt) => sum + attempt[key], 0);
  const { cases, solved } = tally(attempts);
  const passes = tally(attempts.filter(({ passed }) => passed));
  const usage = sumUsage(attempts);
  const levels = LEVELS.map((level) => [level, tally(attempts.filter(({ evidence }) => evidence === level))]);
  return {
    cases,
    solved,
    interval: wilsonInterval(solved, cases),
    passed: passes.cases,
    passedAndSolved: passes.solved,
    turns: total('turns'),
    ...usage,
    seconds: Math.round(total('seconds')),
    costPerSolvedUsd: solved && !hasUnknownCost(usage) ? usage.costUsd / solved : null,
    turnsPerSolved: solved ? total('turns') / solved : null,
    evidence: Object.fromEntries(levels),
  };
}
