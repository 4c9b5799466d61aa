import * as z from 'zod';
import { InvalidReply } from '../../runs/agent-step.ts';
import { jsonReply } from '../../runs/json-reply.ts';
import { CODE_GATE, issueList, type Review, ReviewIssue, scoresOf } from '../gate.ts';
import { choice, OptionalList, readableEntries, Text } from '../replies.ts';

/** `F1`, `f1`, `1` and 1 all name the first finding. */
const idWith = (letter: string) =>
  z.coerce.string().transform((id) =>
    id
      .trim()
      .toUpperCase()
      .replace(/^(?=\d+$)/, letter),
  );

/** Anything but a clear yes or null is a no, so that "partly" cannot pass for silence. */
const Yes = z.union([z.boolean(), z.string().transform((word) => /^(?:true|yes)$/i.test(word.trim()))]);

const Requirements = readableEntries(
  z.object({ id: idWith('R'), met: Yes, evidence: Text.optional().catch(undefined) }),
);
const Rulings = readableEntries(
  z
    .object({ id: idWith('F'), accepted: Yes, reason: Text.catch('') })
    .refine(({ accepted, reason }) => !accepted || reason),
);

const CodeIssue = ReviewIssue.extend({ about: choice(['open', 'regression', 'new']).optional().catch(undefined) });

export const CodeReview: z.ZodType<Review> = z.object({
  scores: scoresOf(CODE_GATE),
  issues: issueList(CodeIssue),
  completed: OptionalList,
  requirements: Requirements.default([]),
  rulings: Rulings.default([]),
});

/** Rulings are asked for only once, so a reply that cannot be read gives none. */
export function readRulings(reply: string): NonNullable<Review['rulings']> {
  try {
    return jsonReply(z.object({ rulings: Rulings }))(reply).rulings;
  } catch (error) {
    if (error instanceof InvalidReply) return [];
    throw error;
  }
}
