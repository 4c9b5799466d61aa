import * as z from 'zod';
import { LemnosError } from '../../base/errors.ts';
import { settleAll } from '../../base/settle-all.ts';
import { oneLine, plural } from '../../base/text.ts';
import { REVIEWS_FOLDER } from '../../documents/names.ts';
import { reviewablePatch, type TreeRange } from '../../repo/diff.ts';
import { openCheckout } from '../../repo/git.ts';
import type { ReviewScope } from '../../repo/review-range.ts';
import type { Run } from '../../runs/run.ts';
import { focusOf } from '../panel.ts';
import { createDocuments } from '../saving.ts';
import type { Workflow } from '../workflow.ts';
import { Comment, FINDINGS, type Finding, mergeComments } from './findings.ts';

const CATEGORIES = { security: 'Security', code: 'Code Quality', performance: 'Performance' };

export interface ReviewInput {
  scope: ReviewScope;
  range: TreeRange;
  /** Lemnos's own files and folders that changed too, and that `range` ignores. */
  leftOut?: string[];
  /** What the user wants looked at, in their own words. */
  wish?: string;
}

/** /review-changes, /review-staged and /review-branch: three reviewers at once, and one report. It is no gate. */
export const reviewWorkflow: Workflow<ReviewInput> = {
  name: 'review',
  version: 1,
  async run(run, { scope, range, leftOut = [], wish }) {
    const { root } = run.project;
    // Recorded, so that a resumed review needs no snapshot that git may have collected.
    const patch = await run.once('patch', async () => reviewablePatch(await openCheckout(root), range));
    if (leftOut.length) run.note(`Left out, as Lemnos's own files: ${leftOut.join(', ')}.`);
    if (!patch) return { outcome: 'passed', message: 'No code has changed, so nothing was reviewed.' };

    const opinions = await settleAll(
      Object.entries(CATEGORIES).map(async ([category, title]) => ({
        category,
        title,
        ...(await askOpinion(run, scope, category, patch, wish)),
      })),
    );
    if (opinions.every(({ failure }) => failure)) return { outcome: 'failed', message: opinions[0]?.failure ?? '' };

    const comments = mergeComments(opinions.flatMap((opinion) => opinion.comments));
    run.record(FINDINGS, comments);
    const counted = (severity: string) => comments.filter((comment) => comment.severity === severity).length;
    const totals = `${plural(counted('error'), 'error')}, ${plural(counted('warning'), 'warning')}, ${counted('info')} info`;
    const json = JSON.stringify({ comments }, null, 2);
    const sections = opinions.map((opinion) => ({
      ...opinion,
      comments: comments.filter(({ category }) => category === opinion.category),
      isCovered: opinion.comments.length > 0,
    }));
    const text = run.render('templates/review-report', { scope, totals, leftOut, opinions: sections, patch, json });
    const missing = opinions.flatMap(({ category, failure }) =>
      failure ? `The ${category} review is missing. ${failure}` : [],
    );
    const files = await createDocuments(run, (documents) => [
      { path: freeName(scope, (path) => documents.readRaw(path) !== undefined), text },
    ]);
    return {
      outcome: 'passed',
      message: `The review found ${totals}.`,
      report: [...comments.map(describeFinding), ...missing].join('\n'),
      files,
      next: comments.length > counted('info') ? ['review-fix'] : undefined,
    };
  },
};

async function askOpinion(run: Run, scope: ReviewScope, category: string, patch: string, wish = '') {
  const data = { category, patch, wish, focus: focusOf(run, category), isWorkingTree: scope === 'changes' };
  try {
    const { comments } = await run.ask('review-changes', {
      variant: category,
      role: `${category}-reviewer`,
      access: 'read',
      prompt: () => run.render('commands/review-changes', data, ['review-focus']),
      reply: z.object({ comments: z.array(Comment) }),
    });
    return { comments: comments.map((comment) => ({ category, ...comment })), failure: undefined };
  } catch (error) {
    // The other two opinions are still worth having.
    if (error instanceof LemnosError && error.code === 'attempts-used') return { comments: [], failure: error.message };
    throw error;
  }
}

function describeFinding({ severity, path, line, message, categories, also }: Finding): string {
  const first = `${severity}: ${path}${line ? `:${line}` : ''}: ${oneLine(message)} [${categories.join(', ')}]`;
  return [first, ...also.map((other) => `  ${other.category}: ${oneLine(other.message)}`)].join('\n');
}

function freeName(scope: ReviewScope, isTaken: (path: string) => boolean): string {
  for (let time = Date.now(); ; time += 1000) {
    const path = `${REVIEWS_FOLDER}/review-${scope}-${new Date(time).toISOString().slice(0, 19).replaceAll(':', '-')}.md`;
    if (!isTaken(path)) return path;
  }
}
