import { asSentence } from '../../base/text.ts';
import type { Issue, RequirementVerdict, RuledFinding } from '../../runs/events.ts';
import type { Review } from '../gate.ts';
import { requirementsOf } from './assignment.ts';
import type { OrchContext } from './context.ts';
import type { CodeRound } from './records.ts';
import type { Submission } from './review.ts';

/** Silence is not consent: a finding is accepted only if a reviewer says so, and none says otherwise. */
export function withRulings(findings: Submission['findings'], review?: Review): RuledFinding[] {
  return findings.map((finding) => {
    const rulings = review?.rulings?.filter(({ id }) => id === finding.id) ?? [];
    const ruling = rulings.find(({ accepted }) => !accepted) ?? rulings[0];
    return { ...finding, accepted: ruling?.accepted ?? false, reason: ruling?.reason || undefined };
  });
}

export function withVerdicts({ assignment, input }: OrchContext, { requirements = [] }: Review): RequirementVerdict[] {
  return requirementsOf(assignment, input).map(({ id, text }) => {
    const answers = requirements.filter((answer) => answer.id === id);
    const answer = answers.find(({ met }) => !met) ?? answers[0];
    return { id, text, met: answer?.met ?? null, evidence: answer?.evidence };
  });
}

/** What fails a round at any score. */
export function obstaclesIn({ findings, requirements }: Pick<CodeRound, 'findings' | 'requirements'>): Issue[] {
  const standing = findings.filter(({ accepted }) => !accepted).map(({ text, reason }) => [text, reason]);
  const unmet = requirements
    .filter(({ met }) => met === false)
    .map(({ id, text, evidence }) => [`${id} is not met: ${asSentence(text)}`, evidence]);
  return [...standing, ...unmet].map((parts) => ({ text: parts.filter(Boolean).join(' '), blocking: true }));
}
