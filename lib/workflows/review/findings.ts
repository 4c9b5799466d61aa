import { posix } from 'node:path';
import * as z from 'zod';
import { oneLine } from '../../base/text.ts';
import { Key } from '../../runs/key.ts';
import { choice, Text } from '../replies.ts';

const SEVERITIES = ['error', 'warning', 'info'] as const;
/** Reviewers place one problem a few lines apart. */
const NEARBY_LINES = 3;
/** The share of words that two comments need in common, on the same line and on nearby ones. */
const MIN_OVERLAP = { sameLine: 0.25, nearby: 0.5 };
/** Cutting words short makes "concatenated" and "concatenation" one. */
const STEM_LENGTH = 5;
const FILLER = new Set(
  'the and for that this with from into are was not can may should use instead which when here its has but'.split(' '),
);

export const Comment = z.object({
  severity: choice(SEVERITIES),
  path: Text,
  line: z.coerce.number().int().min(1).optional().catch(undefined),
  message: Text,
});
export type Comment = z.output<typeof Comment> & { category: string };

/** One problem, in the words of the reviewer who rated it highest. */
export interface Finding extends Comment {
  /** All the reviewers who found it. */
  categories: string[];
  /** The comments of the others, where they used other words. A wrong merge thus loses nothing. */
  also: Comment[];
}

export const FINDINGS = new Key<Finding[]>('findings');

/** Merges the comments that several reviewers made on one problem. The gravest findings come first. */
export function mergeComments(comments: Comment[]): Finding[] {
  const rank = ({ severity }: Comment) => SEVERITIES.indexOf(severity);
  const findings: Finding[] = [];
  for (const comment of comments.toSorted((a, b) => rank(a) - rank(b))) {
    // What one reviewer lists separately is separate.
    const candidates = findings.filter(({ categories }) => !categories.includes(comment.category));
    const [same] = candidates
      .filter((finding) => isSameProblem(finding, comment))
      .toSorted((a, b) => distance(a, comment) - distance(b, comment) || overlap(b, comment) - overlap(a, comment));
    if (!same) {
      findings.push({ ...comment, categories: [comment.category], also: [] });
      continue;
    }
    same.categories.push(comment.category);
    if ([same, ...same.also].every(({ message }) => oneLine(message) !== oneLine(comment.message)))
      same.also.push(comment);
  }
  return findings;
}

function isSameProblem(a: Comment, b: Comment): boolean {
  if (posix.normalize(a.path) !== posix.normalize(b.path) || distance(a, b) > NEARBY_LINES) return false;
  return overlap(a, b) >= (distance(a, b) === 0 ? MIN_OVERLAP.sameLine : MIN_OVERLAP.nearby);
}

/** A comment without a line may be near any. */
function distance(a: Comment, b: Comment): number {
  return a.line && b.line ? Math.abs(a.line - b.line) : NEARBY_LINES;
}

/** The share of the shorter comment's words that the other has too. */
function overlap(a: Comment, b: Comment): number {
  const [ours, theirs] = [stemsOf(a), stemsOf(b)];
  const shared = [...ours].filter((stem) => theirs.has(stem)).length;
  return a.message === b.message ? 1 : shared / (Math.min(ours.size, theirs.size) || 1);
}

function stemsOf({ message }: Comment): Set<string> {
  const words = message.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.slice(0, STEM_LENGTH)));
}
