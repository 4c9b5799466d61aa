import * as z from 'zod';
import type { Config } from '../base/config-schema.ts';
import type { Issue, Round, RoundSettings } from '../runs/events.ts';
import { Text, textAsObject } from './replies.ts';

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
  /** The reviewer's verdict on each requirement that it answered. */
  requirements?: { id: string; met: boolean; evidence?: string }[];
  /** The reviewer's ruling on each finding that it answered. */
  rulings?: { id: string; accepted: boolean; reason: string }[];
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
  return z.array(z.preprocess(textAsObject, issue));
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

/** The settings that judge a round at this gate, as the config has them now. */
export function settingsOf({ name }: Gate, { review }: Config): RoundSettings {
  const { threshold, floor, panels } = review;
  // A floor over the pass mark would take the pass mark's place.
  return { threshold, floor: name === 'code' ? Math.min(floor, threshold) : undefined, panel: panels[name] };
}

/** The criteria that a review scores under the floor. */
export function underFloor({ scores }: Review, { floor = 0 }: RoundSettings): string[] {
  return Object.keys(scores).filter((criterion) => (scores[criterion] ?? 0) < floor);
}

/** Code, not the reviewer, adds up the scores and decides. */
export function judge(gate: Gate, round: number, review: Review, settings: RoundSettings): ScoredRound {
  const { scores, panel } = review;
  const score = total(gate, review);
  const reachesMark = score >= settings.threshold;
  const low = reachesMark ? underFloor(review, settings) : [];
  const issues = [
    ...review.issues,
    ...low.map((name) => ({
      text: `The review gave ${name} ${scores[name]}, and no criterion may be under ${settings.floor}.`,
      blocking: true,
    })),
  ];
  const passed = reachesMark && !issues.some(({ blocking }) => blocking);
  return { gate: gate.name, round, score, scores, issues, passed, panel, settings };
}

/** A round that failed before it was worth a review. */
export function unreviewed({ name }: Gate, round: number, problems: string[]): Round {
  return { gate: name, round, score: null, scores: {}, passed: false, issues: problems.map((text) => ({ text })) };
}
