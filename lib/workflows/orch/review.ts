import { readChecklist } from '../../documents/checklist.ts';
import type { CheckResult } from '../../evidence/checks.ts';
import type { Evidence } from '../../evidence/gather.ts';
import { outsideScope } from '../../evidence/scope.ts';
import { changedFiles, reviewablePatch } from '../../repo/diff.ts';
import type { Issue, RoundSettings, RuledFinding } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import { CODE_GATE, type Review } from '../gate.ts';
import { askReviewers } from '../panel.ts';
import { relevantFiles } from '../relevant-files.ts';
import { requirementsOf } from './assignment.ts';
import { runFolderOf, screenshotsIn, shareScreenshots } from './browser.ts';
import type { OrchContext } from './context.ts';
import { conversationName } from './conversation-name.ts';
import { guidanceOf } from './guidance.ts';
import { type CodeRound, UNDER_REVIEW, type Work } from './records.ts';
import { CodeReview, readRulings } from './review-reply.ts';

/** The parts that a project's copy of an older template lacks. */
const REQUIRED_PARTS = ['guidance', 'evidence', 'answers'];

/** All that a round puts before its reviewers. */
export interface Submission {
  round: number;
  work: Work;
  files: string[];
  summary: string | undefined;
  claimsNoChange: boolean | undefined;
  disputes: string[];
  browse: CodeRound['browse'];
  results: CheckResult[];
  evidence: Evidence;
  findings: Pick<RuledFinding, 'id' | 'kind' | 'text'>[];
  settings: RoundSettings;
}

/** Asks for the review, and once more for any ruling that it lacks. Sets apart the remarks that may not block. */
export async function reviewWork(
  context: OrchContext,
  submission: Submission,
): Promise<{ review: Review; remarks: Issue[] }> {
  const { round, settings, findings } = submission;
  const run = await scopeFor(context, submission);
  await shareScreenshots(run, submission.results);
  const last = context.rounds.findLast(({ review }) => review);
  const prompt = async (values: { lens: string | undefined; continued?: boolean }) => {
    const { architecture } = context.assignment;
    // As the work began, the files are the same in every round, and the same as in the plan's prompts.
    const files = values.continued ? [] : await relevantFiles(run.project, architecture?.text, submission.work.base);
    const data = { ...(await promptData(context, submission, last)), relevantFiles: files, isBeforeChange: true };
    const parts = values.continued ? REQUIRED_PARTS : ['plan-remarks', ...REQUIRED_PARTS];
    return run.render('templates/review-code', { ...data, ...values }, parts);
  };
  const review = await askReviewers(run, CODE_GATE, settings, {
    step: 'review-code',
    round,
    prompt,
    conversation: conversationName('review-code', context.assignment),
    canContinue: canContinue(context, submission, last),
    reply: CodeReview,
  });

  const rulings = [...(review.rulings ?? [])];
  const unanswered = findings.filter(({ id }) => !rulings.some((ruling) => ruling.id === id));
  if (unanswered.length) {
    const late = await run.within('rulings').ask('review-code', {
      round,
      role: 'reviewer',
      access: 'read',
      prompt: async () => {
        const asked = await prompt({ ...settings, lens: undefined });
        return run.render('templates/rule-on-findings', { prompt: asked.trimEnd(), findings: unanswered });
      },
      reply: readRulings,
      reconcile: (first, second) => [...first, ...second],
    });
    rulings.push(...late.filter(({ id }) => unanswered.some((finding) => finding.id === id)));
  }

  const isRemark = await remarkTest(context, submission, last);
  const remarks = review.issues.filter(isRemark).map(({ text }) => ({ text }));
  return { review: { ...review, rulings, issues: review.issues.filter((issue) => !isRemark(issue)) }, remarks };
}

/** Whether the round has already paid a reviewer to look at this tree. */
export async function isUnderReview({ run, workingTree }: OrchContext, round: number, tree: string): Promise<boolean> {
  const earlier = run.recall(UNDER_REVIEW.at(round));
  return earlier !== undefined && workingTree.isSame(earlier.tree, tree);
}

/** An answer belongs to the tree and the findings that it was given on. When those change, the round gets new steps. */
async function scopeFor(context: OrchContext, { round, work: { tree }, findings }: Submission): Promise<Run> {
  const { run } = context;
  const key = UNDER_REVIEW.at(round);
  const earlier = run.recall(key);
  const texts = findings.map(({ text }) => text).join('\n');
  const isSame = (await isUnderReview(context, round, tree)) && (earlier?.findings ?? texts) === texts;
  if (!isSame) run.record(key, { tree, findings: texts, count: (earlier?.count ?? 0) + 1 });
  const count = run.recall(key)?.count;
  return count === 1 ? run : run.within(`tree-${count}`);
}

/** After an edit of the user's, the changes since the last review would show it as the coder's. */
function isComparable(last: CodeRound | undefined, work: Work): last is CodeRound {
  return last?.outsideEdits === work.outsideEdits && last.base === work.base;
}

/** Whether the changes since `last` are all that its reviewers lack. A round that reused a review has asked none. */
function canContinue(context: OrchContext, { work }: Submission, last: CodeRound | undefined): boolean {
  if (!isComparable(last, work)) return false;
  return context.run.turnsOf({ step: 'review-code', round: last.verdict.round }).length > 0;
}

async function promptData(context: OrchContext, submission: Submission, last: CodeRound | undefined) {
  const { assignment, workingTree, input } = context;
  const { work, files, results, evidence } = submission;
  const since = isComparable(last, work) ? last : undefined;
  return {
    ...assignment,
    ...submission,
    ...work,
    checks: results,
    guidance: guidanceOf(context.run),
    followsUp: input.followsUp,
    unexpected: outsideScope(files, assignment.expectedFiles ?? []),
    // Older templates list these, under the user's own rules for them. A finding has no one path, so its id stands in.
    weakened: submission.findings
      .filter(({ kind }) => /^(?:tests|assertions|checks)-/.test(kind))
      .map(({ id, text }) => ({ path: id, finding: text })),
    results: results.map((result) => ({ ...result, shown: result.evidence || !result.passed })),
    screenshots: screenshotsIn(results, runFolderOf(context.run)),
    isProven: evidence.proof === 'proven',
    requirements: requirementsOf(assignment, input),
    isReReview: since !== undefined,
    issues: last?.review?.issues ?? input.earlier?.issues ?? [],
    hasChecklist: readChecklist(assignment.plan?.text ?? '').length > 0,
    patch: await reviewablePatch(workingTree.checkout, workingTree.range(since?.tree ?? work.base, work.tree)),
  };
}

/**
 * A re-review may block only on what was open and on what has changed since. The reviewer says which an issue is.
 * Where it does not, an issue is a remark if it names only files that are unchanged and that no open issue names.
 */
async function remarkTest({ workingTree }: OrchContext, { work, files }: Submission, last: CodeRound | undefined) {
  if (!last?.review || last.outsideEdits !== work.outsideEdits) return () => false;
  const open = last.verdict.issues.map(({ text }) => text);
  const changed = await changedFiles(workingTree.checkout, workingTree.range(last.tree, work.tree));
  const isSettled = (file: string) => !changed.includes(file) && !open.some((text) => text.includes(file));
  return ({ text, about }: Issue) => {
    if (about || open.includes(text)) return about === 'new' && !open.includes(text);
    const named = files.filter((file) => text.includes(file));
    return named.length > 0 && named.every(isSettled);
  };
}
