import * as z from 'zod';
import type { Issue, Round } from '../runs/events.ts';
import { Text } from './replies.ts';

export interface Gate {
  name: 'plan' | 'code';
  weights: Record<string, number>;
}

export const PLAN_GATE = {
  name: 'plan',
  weights: { feasibility: 40, alignment: 30, completeness: 20, integration: 10 },
} satisfies Gate;

export const CODE_GATE = {
  name: 'code',
  weights: { compliance: 20, adherence: 20, quality: 20, safety: 20, tests: 20 },
} satisfies Gate;

export interface Review {
  scores: Record<string, number>;
  issues: Issue[];
  /** The plan's checklist items that were seen done. */
  completed?: string[];
  /** Each lens's total, where a panel reviewed. */
  panel?: Record<string, number>;
}

export type ScoredRound = Round & { score: number };

/** 92, "92" and "92%" all mean one thing. Nothing else is taken for a score. */
const Score = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+(?:\.\d+)? *%?$/.test(value) ? Number.parseFloat(value) : value),
  z.number().min(0).max(100),
);

export const ReviewIssue = z.object({
  text: Text,
  blocking: z
    .boolean()
    .nullish()
    .transform((flag) => flag || undefined),
});

/** An issue given as bare text is one with nothing else to say. */
export function issueList<Schema extends z.ZodType>(issue: Schema) {
  return z.array(z.preprocess((value) => (typeof value === 'string' ? { text: value } : value), issue));
}

export function scoresOf({ weights }: Gate) {
  return z.object(Object.fromEntries(Object.keys(weights).map((criterion) => [criterion, Score])));
}

export function total({ weights }: Gate, { scores }: Review): number {
  const weighted = Object.entries(weights).reduce(
    (sum, [criterion, weight]) => sum + weight * (scores[criterion] ?? 0),
    0,
  );
  // Rounded only enough to undo floating-point error.
  return Number((weighted / 100).toFixed(8));
}

/** Code, not the reviewer, adds up the scores and decides. */
export function judge(gate: Gate, round: number, review: Review, threshold: number): ScoredRound {
  const { scores, issues, panel } = review;
  const score = total(gate, review);
  const passed = score >= threshold && !issues.some(({ blocking }) => blocking);
  return { gate: gate.name, round, score, scores, issues, passed, panel };
}

/** A round that failed before it was worth a review. */
export function unreviewed({ name }: Gate, round: number, problems: string[]): Round {
  return { gate: name, round, score: null, scores: {}, passed: false, issues: problems.map((text) => ({ text })) };
}
