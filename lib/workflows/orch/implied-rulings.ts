// A `command` program written for the first release gives no rulings. Its rule was that a weakened test or check is
// pointed out to the reviewer, and fails the work only if the reviewer names a blocking issue.
import { engineSettings } from '../../engines/programs.ts';
import type { RuledFinding } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import type { Review } from '../gate.ts';
import { readRepeatedReview } from './review-reply.ts';

const REASON = "The reviewer's program gives no rulings. It was shown this finding twice, and named no blocking issue.";

type Finding = Pick<RuledFinding, 'id' | 'kind'>;

/** Whether a finding is about a weakened test or check. Any other, such as a secret, always needs a ruling. */
export function isWeakening({ kind }: Finding): boolean {
  return /^(?:tests|assertions|checks)-/.test(kind);
}

/** What such a program means when it answers the request for rulings on `findings` with its review once more. */
export function impliedRulings(
  run: Run,
  first: Review,
  reply: string,
  findings: Finding[],
): NonNullable<Review['rulings']> {
  const knowsAnswers = first.rulings?.length || first.requirements?.length;
  const second = isReviewedByProgram(run) && !knowsAnswers && readRepeatedReview(reply);
  if (!second || [...first.issues, ...second.issues].some(({ blocking }) => blocking)) return [];
  return findings.filter(isWeakening).map(({ id }) => ({ id, accepted: true, reason: REASON }));
}

function isReviewedByProgram({ agentsByRole, project: { config } }: Run): boolean {
  const name = agentsByRole.reviewer?.engine;
  return (name === undefined ? config.engine : engineSettings(config, name))?.type === 'command';
}
