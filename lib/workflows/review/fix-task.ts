import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { createNew } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { Documents } from '../../documents/documents.ts';
import { Markdown } from '../../documents/markdown.ts';
import { nextTaskName } from '../../documents/numbering.ts';
import { render } from '../../documents/templates.ts';
import { findRun, listRuns } from '../../runs/history.ts';
import { projectLock } from '../../runs/journal.ts';
import type { RunState } from '../../runs/state.ts';
import { FINDINGS } from './findings.ts';
import { reviewWorkflow } from './workflow.ts';

/**
 * Writes a task with one requirement for each finding of a review, and returns its path. Asking again gives the same
 * task, so that /orch goes on with it.
 */
export function writeFixTask(root: string, name: string | undefined, withInfo: boolean): Promise<string> {
  const review = findReview(root, name);
  const all = FINDINGS.in(review);
  if (!all) throw new UsageError('no-findings', `Run ${review.id} has no findings on record. Run /review-changes.`);
  const findings = all.filter(({ severity }) => withInfo || severity !== 'info');
  if (findings.length === 0) {
    const cause = all.length ? 'found no error or warning. Add --all to fix the rest' : 'found nothing to fix';
    throw new UsageError('no-findings', `The review ${review.id} ${cause}.`);
  }
  const source = `run ${review.id}${findings.some(({ severity }) => severity === 'info') ? ', with info' : ''}`;
  return withLock(projectLock(root, 'numbering'), async () => {
    const documents = new Documents(root);
    const earlier = documents.tasks().find(({ text }) => new Markdown(text).field('Review') === source);
    if (earlier) return earlier.path;
    const { id, path } = nextTaskName(documents, 'Fix the review findings');
    await createNew(join(root, path), render(root, 'templates/review-task', { id, source, findings }));
    return path;
  });
}

function findReview(root: string, name: string | undefined): RunState {
  const review = name ? findRun(root, name) : listRuns(root, reviewWorkflow.name)[0];
  if (!review) throw new UsageError('no-review', 'Nothing has been reviewed here yet. Run /review-changes first.');
  return review;
}
