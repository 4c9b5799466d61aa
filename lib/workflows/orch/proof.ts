import { isDeepStrictEqual } from 'node:util';
import { oneLine } from '../../base/text.ts';
import type { Check } from '../../evidence/checks.ts';
import { canVerify } from '../../evidence/checks.ts';
import { type Evidence, gatherEvidence } from '../../evidence/gather.ts';
import type { Issue } from '../../runs/events.ts';
import { currentCommands, isRefactoring } from './assignment.ts';
import type { OrchContext } from './context.ts';
import type { Work } from './records.ts';

const NO_CHANGE: Evidence = {
  level: 'checked',
  proof: 'not-needed',
  reason: 'Nothing was changed.',
  provingTests: [],
  findings: [],
  untested: [],
  durationMs: 0,
};

/** Gathers the evidence on a tree, unless an earlier round has. */
export async function evidenceOn(
  { run, assignment, workingTree, rounds, cache }: OrchContext,
  { base, tree }: Work,
  checks: Check[],
): Promise<Evidence> {
  if (await workingTree.isSame(base, tree)) return { ...NO_CHANGE, level: canVerify(checks) ? 'checked' : 'unchecked' };
  const commands = currentCommands(assignment, run.project);
  for (const earlier of rounds) {
    const isComparable = earlier.base === base && isDeepStrictEqual(earlier.verdict.settings?.checks, commands);
    if (earlier.evidence && isComparable && (await workingTree.isSame(earlier.tree, tree))) return earlier.evidence;
  }
  const { project, signal } = run;
  const range = workingTree.range(base, tree);
  const onProgress = (message: string) => run.showPhase(message);
  return gatherEvidence({ project, checkout: workingTree.checkout, range, checks, cache, signal, onProgress });
}

/** What the coder is told when its work goes back for a test. With `review.proof: "ask"`, that happens once. */
export function demandForProof(context: OrchContext, { proof }: Evidence, isLast: boolean): string | undefined {
  const { run, assignment, rounds, input } = context;
  const required = run.project.config.review.proof === 'require';
  if (proof !== 'unproven' || isRefactoring(assignment)) return undefined;
  const wasAsked = input.earlier?.askedForProof || rounds.some(({ askedForProof }) => askedForProof);
  if (!required && (wasAsked || isLast)) return undefined;
  return oneLine(run.render('templates/ask-for-proof', { required }));
}

/** With `review.proof: "require"`, work that should have a proof cannot pass without one, whatever the cause. */
export function missingProof({ run, assignment }: OrchContext, { proof, reason }: Evidence): Issue[] {
  const isMissing = (proof === 'unknown' || proof === 'unproven') && !isRefactoring(assignment);
  if (!isMissing || run.project.config.review.proof !== 'require') return [];
  return [{ text: `review.proof is "require", and the work is not proven. ${reason}`, blocking: true }];
}
