import * as z from 'zod';
import { LemnosError } from '../base/errors.ts';
import { settleAll } from '../base/settle-all.ts';
import { oneLine, plural } from '../base/text.ts';
import { REVIEWS_FOLDER } from '../documents/names.ts';
import { render } from '../documents/templates.ts';
import { reviewablePatch, type TreeRange } from '../repo/diff.ts';
import { openCheckout } from '../repo/git.ts';
import type { ReviewScope } from '../repo/review-range.ts';
import { Key } from '../runs/key.ts';
import type { Run } from '../runs/run.ts';
import { focusOf } from './panel.ts';
import { choice, jsonReply, Text } from './replies.ts';
import { createDocuments } from './saving.ts';
import type { Workflow } from './workflow.ts';

const CATEGORIES = { security: 'Security', code: 'Code Quality', performance: 'Performance' };
const SEVERITIES = ['error', 'warning', 'info'] as const;

/** Recorded, so that a resumed review needs no snapshot that git may have collected. */
const PATCH = new Key<string>('patch');

const Comment = z.object({
  severity: choice(SEVERITIES),
  path: Text,
  line: z.coerce.number().int().min(1).optional().catch(undefined),
  message: Text,
});
type Comment = z.output<typeof Comment>;

export interface ReviewInput {
  scope: ReviewScope;
  range: TreeRange;
}

interface Opinion {
  category: string;
  title: string;
  comments: Comment[];
  /** Why this reviewer gave none. */
  failure?: string;
}

/** /review-changes, /review-staged and /review-branch: three reviewers at once, and one report. It is no gate. */
export const reviewWorkflow: Workflow<ReviewInput> = {
  name: 'review',
  version: 1,
  async run(run, { scope, range }) {
    const { root } = run.project;
    const patch = await run.once(PATCH, async () => reviewablePatch(await openCheckout(root), range));
    const opinions = await settleAll(
      Object.entries(CATEGORIES).map(async ([category, title]) => ({
        category,
        title,
        ...(await askOpinion(run, scope, category, patch)),
      })),
    );
    if (opinions.every(({ failure }) => failure)) return { outcome: 'failed', message: opinions[0]?.failure ?? '' };

    const comments = opinions.flatMap(({ category, comments }) => comments.map((each) => ({ category, ...each })));
    const counted = (severity: string) => comments.filter((comment) => comment.severity === severity).length;
    const totals = `${plural(counted('error'), 'error')}, ${plural(counted('warning'), 'warning')}, ${counted('info')} info`;
    const json = JSON.stringify({ comments }, null, 2);
    const text = render(root, 'templates/review-report', { scope, totals, opinions, patch, json });
    const files = await createDocuments(run, (documents) => [
      { path: freeName(scope, (path) => documents.readRaw(path) !== undefined), text },
    ]);
    return {
      outcome: 'passed',
      message: `The review found ${totals}.`,
      report: opinions.flatMap(lines).join('\n'),
      files,
    };
  },
};

async function askOpinion(run: Run, scope: ReviewScope, category: string, patch: string) {
  const data = { category, patch, focus: focusOf(run, category), isWorkingTree: scope === 'changes' };
  try {
    const { comments } = await run.ask({
      step: 'review-changes',
      variant: category,
      role: `${category}-reviewer`,
      access: 'read',
      prompt: () => run.render('commands/review-changes', data),
      read: jsonReply(z.object({ comments: z.array(Comment) })),
    });
    const rank = ({ severity }: Comment) => SEVERITIES.indexOf(severity);
    return { comments: comments.toSorted((a, b) => rank(a) - rank(b)), failure: undefined };
  } catch (error) {
    // The other two opinions are still worth having.
    if (error instanceof LemnosError && error.code === 'attempts-used') return { comments: [], failure: error.message };
    throw error;
  }
}

function lines({ category, comments, failure }: Opinion): string[] {
  if (failure) return [`The ${category} review is missing. ${failure}`];
  return comments.map(
    ({ severity, path, line, message }) =>
      `${severity}: ${path}${line ? `:${line}` : ''}: ${oneLine(message)} [${category}]`,
  );
}

function freeName(scope: ReviewScope, isTaken: (path: string) => boolean): string {
  for (let time = Date.now(); ; time += 1000) {
    const path = `${REVIEWS_FOLDER}/review-${scope}-${new Date(time).toISOString().slice(0, 19).replaceAll(':', '-')}.md`;
    if (!isTaken(path)) return path;
  }
}
