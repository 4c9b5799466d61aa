// What the steps of a workflow have changed, and how much of it has been judged. The result follows from this.
import { listed, paragraphs } from '../../base/text.ts';
import { changedFiles } from '../../repo/diff.ts';
import { openCheckout } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import { bookkeepingFolders } from '../bookkeeping.ts';
import type { Baseline } from '../orch/records.ts';

/** A step that could change the working tree. */
export interface TreeStep {
  /** Where the step began. For a gate, that is where the unreviewed changes did. */
  baseline: Baseline;
  tree: string;
  files: string[];
  /** The result of the checks or the review on `tree`. */
  judged?: WorkflowResult & { isReview: boolean };
}

export class Changes {
  readonly #steps: TreeStep[] = [];
  /** Where the changes begin that have passed no review. */
  unreviewed: Baseline | undefined;

  add(step: TreeStep): void {
    this.#steps.push(step);
    const isReviewed = step.judged?.isReview && step.judged.outcome === 'passed';
    if (!isReviewed && step.files.length) this.unreviewed ??= step.baseline;
    // Changes need no review once they have passed one, or have been taken back.
    const settled = [step.tree, ...(isReviewed ? [step.baseline.tree] : [])];
    if (this.unreviewed && settled.includes(this.unreviewed.tree)) this.unreviewed = undefined;
  }

  /** The result for the tree as it is now. A verdict counts only if it is of that tree. */
  async result(run: Run, { report = '', passed = true }): Promise<WorkflowResult> {
    const since = await this.#differ(run);
    const touched = new Set(this.#steps.flatMap(({ files }) => files));
    const own = async (from?: Baseline) => (await since(from?.tree)).filter((file) => touched.has(file));
    const [files, unreviewed] = [await own(this.#steps[0]?.baseline), await own(this.unreviewed)];
    const last = this.#steps.findLast(({ judged }) => judged);
    const verdict = (await since(last?.tree)).length ? undefined : last?.judged;
    const hasFailed = verdict !== undefined && verdict.outcome !== 'passed';
    const verified = !hasFailed && verdict?.verified === true;
    const reviews = this.#steps.flatMap(({ judged }) => (judged?.isReview ? judged : []));
    const isWholeStory = verdict?.isReview && reviews.length === 1 && unreviewed.length === 0;

    const sentences = [
      passed && !hasFailed ? 'Done.' : 'The workflow fell short.',
      hasFailed && verdict.message,
      !hasFailed && files.length > 0 && describeChanges(verified, unreviewed),
    ];
    return {
      outcome: passed && !hasFailed ? 'passed' : 'below-threshold',
      message: sentences.filter(Boolean).join(' '),
      files,
      verified,
      issues: hasFailed ? verdict.issues : undefined,
      report: paragraphs(report, ...reviews.map((review) => review.report)) || undefined,
      next: files.length ? ['git', 'status'] : undefined,
      ...(isWholeStory && { score: verdict.score, evidence: verdict.evidence, requirements: verdict.requirements }),
    };
  }

  /** A function that lists the files which differ between a tree and the present. */
  async #differ({ project }: Run): Promise<(from: string | undefined) => Promise<string[]>> {
    if (this.#steps.length === 0) return async () => [];
    const checkout = await openCheckout(project.root);
    const to = await snapshot(checkout);
    return async (from) => (from ? changedFiles(checkout, { from, to, ignoring: bookkeepingFolders(project) }) : []);
  }
}

function describeChanges(verified: boolean, unreviewed: string[]): string {
  const checks = verified ? 'passed the checks' : 'are unverified';
  const review = unreviewed.length ? `No review has passed ${listed(unreviewed)}.` : 'They passed review.';
  return `Its changes are in your working tree, uncommitted, and ${checks}. ${review}`;
}
