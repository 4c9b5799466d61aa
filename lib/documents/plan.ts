import { createHash } from 'node:crypto';
import * as z from 'zod';
import { joinFrontMatter, splitFrontMatter } from '../base/front-matter.ts';
import { BOX } from './checkbox.ts';
import { type ChecklistItem, readChecklist } from './checklist.ts';

const LISTED_BOX = new RegExp(String.raw`^([ \t]*(?:[-*+]|\d+[.)]) +)${BOX}(?= )`, 'gmu');

const PlanReview = z.object({
  score: z.number().min(0).max(100),
  outcome: z.enum(['passed', 'below-threshold']),
  issues: z.array(z.string()).default([]),
});
export type PlanReview = z.infer<typeof PlanReview>;

export interface Plan {
  path: string;
  /** Clean text, without front matter. */
  text: string;
  /** A hash of the text that ignores ticks and formatting. */
  hash: string;
  checklist: ChecklistItem[];
  /** The plan's review. Undefined when the plan is unscored: never reviewed, or edited since. */
  review: PlanReview | undefined;
}

export function parsePlan(path: string, raw: string): Plan {
  const { yaml, body } = splitFrontMatter(raw, path);
  const hash = contentHash(body);
  // Format 1 hashed marks such as `[~]` as they were written.
  const isAsReviewed = [hash, hashAsMarked(body)].some((each) => each === yaml.get('hash'));
  const review = isAsReviewed ? PlanReview.safeParse(yaml.toJS()).data : undefined;
  return { path, text: body, hash, checklist: readChecklist(body), review };
}

/** A reviewed plan as it is saved. Front matter of the user's own in `previous` is kept. */
export function formatPlan(body: string, review: PlanReview, previous = ''): string {
  const { yaml } = splitFrontMatter(previous, 'the plan');
  yaml.set('score', review.score);
  yaml.set('outcome', review.outcome);
  yaml.set('hash', contentHash(body));
  if (review.outcome === 'passed' && review.issues.length === 0) yaml.delete('issues');
  else yaml.set('issues', review.issues);
  return joinFrontMatter({ yaml, body });
}

/** A plan that no review has scored, as it is saved. Front matter of the user's own in `previous` is kept. */
export function unscoredPlan(body: string, previous: string): string {
  const { yaml } = splitFrontMatter(previous, 'the plan');
  for (const key of ['score', 'outcome', 'hash', 'issues']) yaml.delete(key);
  return joinFrontMatter({ yaml, body });
}

/** Hashes a plan without its ticks, bullet style, heading case and blank space, which editors change freely. */
export function contentHash(body: string): string {
  return hashAsMarked(body.replace(LISTED_BOX, '$1[ ]'));
}

function hashAsMarked(body: string): string {
  const content = body
    .replace(/\[[xX]\]/g, '[ ]')
    .replace(/^[ \t]*[*+] /gm, ' - ')
    .replace(/^#+\s.*/gm, (heading) => heading.toLowerCase())
    .replace(/\s+/g, ' ')
    .trim();
  return `sha256-${createHash('sha256').update(content).digest('hex').slice(0, 16)}`;
}
