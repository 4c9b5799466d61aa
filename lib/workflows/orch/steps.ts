import { join } from 'node:path';
import * as z from 'zod';
import { writeAtomic } from '../../base/files.ts';
import { readChecklist, tickedItems, withTicks } from '../../documents/checklist.ts';
import { Documents } from '../../documents/documents.ts';
import { render } from '../../documents/templates.ts';
import { type CheckResult, runChecks } from '../../evidence/checks.ts';
import { outsideScope, weakenedChecks } from '../../evidence/suspects.ts';
import { changedFiles, reviewablePatch, wholePatch } from '../../repo/diff.ts';
import type { Checkout } from '../../repo/git.ts';
import { guardGitState } from '../../repo/git-guard.ts';
import { dirtySubmodules, snapshot } from '../../repo/snapshot.ts';
import type { Issue } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import { bookkeepingFolders } from '../bookkeeping.ts';
import { CODE_GATE, issueList, judge, ReviewIssue, type ScoredRound, scoresOf } from '../gate.ts';
import { askReviewers } from '../panel.ts';
import { jsonReply, OptionalList } from '../replies.ts';
import type { Assignment } from './assignment.ts';

const CodeReview = z.object({ scores: scoresOf(CODE_GATE), issues: issueList(ReviewIssue), completed: OptionalList });

/** What the coder is to fix, and nothing else. */
export interface Repair {
  issues: Issue[];
  failures: CheckResult[];
  scores?: Record<string, number>;
}

export interface LastReview {
  tree: string;
  issues: Issue[];
}

interface Work {
  tree: string;
  /** Changed since the baseline. */
  files: string[];
}

interface Evidence extends Work {
  results: CheckResult[];
  lastReview: LastReview | undefined;
  /** Open issues from before this run. */
  carried: Issue[];
}

/** The steps of implementing one task. */
export class OrchSteps {
  readonly #run: Run;
  readonly #checkout: Checkout;
  readonly #assignment: Assignment;

  constructor(run: Run, checkout: Checkout, assignment: Assignment) {
    this.#run = run;
    this.#checkout = checkout;
    this.#assignment = assignment;
  }

  /** The coder's turn. What it did is read from the tree, never from its reply. */
  async code(round: number, repair: Repair | undefined): Promise<Work> {
    await this.#run.ask({
      step: repair ? 'fix' : 'implement',
      round,
      role: 'coder',
      access: 'write',
      prompt: () =>
        render(this.#run.project.root, repair ? 'templates/fix' : 'commands/orch', { ...this.#assignment, ...repair }),
      read() {},
      guard: () => this.#guard(),
    });
    return this.#run.once(`work-${round}`, async () => {
      const [tree, submodules] = await Promise.all([snapshot(this.#checkout), dirtySubmodules(this.#checkout)]);
      for (const path of submodules) this.#run.note(`The submodule ${path} has changes, which were not reviewed.`);
      return { tree, files: await changedFiles(this.#checkout, this.#range(this.#assignment.tree, tree)) };
    });
  }

  check(round: number): Promise<CheckResult[]> {
    const { project, signal } = this.#run;
    const { checks } = this.#assignment;
    return this.#run.once(
      `checks-${round}`,
      () => runChecks(project, checks, signal),
      checks.length ? `checks, round ${round}` : undefined,
    );
  }

  /** Scores the work, and ticks what the reviewer confirms. */
  async review(round: number, { tree, files, results, lastReview, carried }: Evidence): Promise<ScoredRound> {
    const { root, config } = this.#run.project;
    const review = await askReviewers(this.#run, CODE_GATE, {
      step: 'review-code',
      round,
      prompt: async (values) =>
        render(root, 'templates/review-code', {
          ...this.#assignment,
          ...values,
          files,
          unexpected: outsideScope(files, this.#assignment.expectedFiles ?? []),
          weakened: weakenedChecks(await wholePatch(this.#checkout, this.#range(this.#assignment.tree, tree))),
          results: results.map((result) => ({ ...result, shown: result.evidence || !result.passed })),
          isReReview: lastReview !== undefined,
          issues: lastReview?.issues ?? carried,
          hasChecklist: readChecklist(this.#assignment.plan?.text ?? '').length > 0,
          patch: await reviewablePatch(this.#checkout, this.#range(lastReview?.tree ?? this.#assignment.tree, tree)),
        }),
      read: jsonReply(CodeReview),
    });
    await this.#run.once(`ticked-${round}`, () => this.#setTicks(this.#ticks(), review.completed ?? []));
    return judge(CODE_GATE, round, review, config.review.threshold);
  }

  /** A coder may not stage, commit, or tick its own work. */
  async #guard(): Promise<() => Promise<string | undefined>> {
    const ticks = this.#ticks();
    const lookAtGit = await guardGitState(this.#checkout, { isOurBranch: this.#run.context.ticket !== undefined });
    return async () => {
      await this.#setTicks(ticks);
      return lookAtGit();
    };
  }

  #range(from: string, to: string) {
    return { from, to, ignoring: [...bookkeepingFolders(this.#run.project), ...(this.#assignment.ignoring ?? [])] };
  }

  #planOnDisk(): string {
    const { plan } = this.#assignment;
    return (plan && new Documents(this.#run.project.root).readRaw(plan.path)) ?? '';
  }

  #ticks(): string[] {
    return tickedItems(this.#planOnDisk());
  }

  async #setTicks(...done: string[][]): Promise<void> {
    const { plan } = this.#assignment;
    const current = this.#planOnDisk();
    const ticked = withTicks(current, ...done);
    if (plan && ticked !== current) await writeAtomic(join(this.#run.project.root, plan.path), ticked);
  }
}
