import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { REVIEWS_FOLDER } from '../../documents/names.ts';
import { changedFiles, ignoredChanges } from '../../repo/diff.ts';
import { openCheckout, revision } from '../../repo/git.ts';
import { type ReviewScope, reviewRange } from '../../repo/review-range.ts';
import { ownPaths } from '../../setup/own-files.ts';
import { rolesOf } from '../../workflows/commands.ts';
import { MAX_REQUEST_CHARS } from '../../workflows/request.ts';
import { writeFixTask } from '../../workflows/review/fix-task.ts';
import { reviewWorkflow } from '../../workflows/review/workflow.ts';
import { type Context, defineOperation, type Operation, parseInput } from '../operation.ts';
import { orch } from './commands.ts';
import { budget, endsInResult, startRun } from './running.ts';

const NOTHING: Record<ReviewScope, string> = {
  changes: 'Nothing is uncommitted, so there is nothing to review. /review-branch reviews commits.',
  staged: 'Nothing is staged, so there is nothing to review. /review-changes reviews all uncommitted work.',
  branch: 'This branch has no changes of its own to review. Name another base, or use /review-changes.',
};

const focus = z.string().max(MAX_REQUEST_CHARS).optional().describe('what to look at, in your own words');

async function review(scope: ReviewScope, input: { base?: string; focus?: string; budget?: number }, context: Context) {
  const { root } = context.project;
  const checkout = await openCheckout(root);
  const trees = await reviewRange(checkout, scope, input.base);
  const range = { ...trees, ignoring: await ownPaths(context.project, checkout, trees) };
  const leftOut = (await ignoredChanges(checkout, range)).filter((path) => path !== REVIEWS_FOLDER);
  if ((await changedFiles(checkout, range)).length + leftOut.length === 0)
    throw new UsageError('nothing-to-review', NOTHING[scope]);
  const roles = rolesOf(root, `review-${scope}`);
  return startRun(
    reviewWorkflow,
    { subject: scope, input: { scope, range, leftOut, wish: input.focus }, roles, budgetUsd: input.budget },
    context,
  );
}

const changes = defineOperation({
  ...endsInResult,
  name: 'review_changes',
  command: 'review-changes',
  description: 'Review all uncommitted changes, new files included.',
  input: z.object({ focus, budget }),
  positional: ['focus...'],
  handler: (input, context) => review('changes', input, context),
});

const staged = defineOperation({
  ...endsInResult,
  name: 'review_staged',
  command: 'review-staged',
  description: 'Review the staged changes.',
  input: z.object({ focus, budget }),
  positional: ['focus...'],
  handler: (input, context) => review('staged', input, context),
});

const branch = defineOperation({
  ...endsInResult,
  name: 'review_branch',
  command: 'review-branch',
  description: "Review this branch's commits against its base.",
  input: z.object({ base: z.string().optional().describe('by default main, else master'), focus, budget }),
  positional: ['base', 'focus...'],
  async handler({ base, focus, budget }, context) {
    // A plain word that names no commit begins the sentence, as in `/review-branch focus on security`.
    const isWord = focus && base && /^\p{L}+$/u.test(base) && !(await revision(context.project.root, base));
    return review('branch', isWord ? { focus: `${base} ${focus}`, budget } : { base, focus, budget }, context);
  },
});

const fix = defineOperation({
  ...endsInResult,
  name: 'review_fix',
  command: 'review-fix',
  description: "Turn a review's errors and warnings into a task, and implement it as /orch does.",
  input: z.object({
    review: z.string().optional().describe("the review's run id, or part of it; else the latest review"),
    all: z.boolean().default(false).describe('also fix the findings that are only info'),
    coder: orch.input.shape.coder,
    reviewer: orch.input.shape.reviewer,
    budget,
  }),
  positional: ['review'],
  async handler({ review: name, all, ...rest }, context) {
    const task = await writeFixTask(context.project.root, name, all);
    return orch.handler(parseInput(orch, { ...rest, task, plan: false }), context);
  },
});

export const reviews: Operation[] = [changes, staged, branch, fix];
