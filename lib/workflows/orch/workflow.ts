import { plural } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { canVerify, failedGates } from '../../evidence/checks.ts';
import { openCheckout } from '../../repo/git.ts';
import { formatScore } from '../../runs/describe.ts';
import type { Round, WorkflowResult } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import { CODE_GATE, unreviewed } from '../gate.ts';
import type { Workflow } from '../workflow.ts';
import { type Assignment, type OrchInput, takeAssignment } from './assignment.ts';
import { type LastReview, OrchSteps, type Repair } from './steps.ts';

const NOTHING_CHANGED = 'No file was changed. The work must be in the working tree, not only in the reply.';

/** /orch: implement, check, review and fix, until the work passes or the cap is reached. It commits nothing. */
export const orchWorkflow: Workflow<OrchInput> = {
  name: 'orch',
  editsTree: true,
  async run(run, input) {
    const checkout = await openCheckout(run.project.root);
    const assignment = await takeAssignment(run, checkout, input);
    const steps = new OrchSteps(run, checkout, assignment);

    let repair: Repair | undefined = input.earlier?.issues.length
      ? { issues: input.earlier.issues, failures: [] }
      : undefined;
    let lastReview: LastReview | undefined;
    for (let round = 1; ; round++) {
      const { tree, files } = await steps.code(round, repair);
      const results = files.length ? await steps.check(round) : [];
      const failures = failedGates(results);

      let verdict: Round;
      if (files.length === 0) {
        verdict = unreviewed(CODE_GATE, round, [NOTHING_CHANGED]);
      } else if (failures.length) {
        verdict = unreviewed(
          CODE_GATE,
          round,
          failures.map(({ command }) => `The check \`${command}\` fails.`),
        );
      } else {
        verdict = await steps.review(round, { tree, files, results, lastReview, carried: input.earlier?.issues ?? [] });
        lastReview = { tree, issues: verdict.issues };
      }
      run.recordRound(verdict);

      if (verdict.passed || round > run.project.config.review.maxRefinements) {
        return resultOf(run, assignment, {
          verdict,
          lastReview,
          files,
          checked: files.length > 0 && failures.length === 0,
        });
      }
      repair = {
        issues: failures.length ? [] : verdict.issues,
        failures,
        scores: verdict.score === null ? undefined : verdict.scores,
      };
    }
  },
};

interface Ending {
  verdict: Round;
  lastReview: LastReview | undefined;
  files: string[];
  checked: boolean;
}

function resultOf(
  run: Run,
  { task, plan, checks, unverifiable }: Assignment,
  { verdict, lastReview, files, checked }: Ending,
): WorkflowResult {
  const { score, passed, round } = verdict;
  const verified = checked && canVerify(checks) && !unverifiable;
  if (passed) {
    const message = `The code passed ${verified ? 'its checks and ' : ''}review with ${formatScore(score ?? 0)}${verified ? '' : ', but is unverified'}. It is in your working tree, uncommitted.`;
    return { outcome: 'passed', message, score, files, verified, next: ['git', 'status'] };
  }
  // What a review found stays open until another review clears it.
  const issues = score === null ? [...verdict.issues, ...(lastReview?.issues ?? [])] : verdict.issues;
  const standing = score === null ? '' : `, at ${formatScore(score)}`;
  return {
    outcome: 'below-threshold',
    message: `The code fell short after ${plural(round - 1, 'refinement')}${standing}. The work so far is in your working tree.`,
    score,
    files,
    verified,
    issues,
    next: ['orch', new Documents(run.project.root).shortName(task.path), ...(plan ? [] : ['--no-plan'])],
  };
}
