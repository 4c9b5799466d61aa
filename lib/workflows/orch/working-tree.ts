import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { LemnosError } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { changedFiles, fromDirectory, reviewablePatch, type TreeRange } from '../../repo/diff.ts';
import { type Checkout, hasTree, revision } from '../../repo/git.ts';
import { guardOwnBranch, watchUserBranch } from '../../repo/git-guard.ts';
import { holdTrees, releaseTrees } from '../../repo/held-trees.ts';
import { dirtySubmodules, snapshot } from '../../repo/snapshot.ts';
import { checkOutTree, type Edit, editsIn, withEdits } from '../../repo/tree-edits.ts';
import { changedAfterKill, startHeartbeat } from '../../runs/heartbeat.ts';
import type { Run } from '../../runs/run.ts';
import { Stopped } from '../../runs/stop.ts';
import { bookkeepingFolders } from '../bookkeeping.ts';
import { saveCodeChanges } from '../undo/code-changes.ts';
import { BASELINE, type Baseline, WORK, type Work } from './records.ts';

const MAX_NAMED = 20;

type Restorable = Pick<Work, 'tree' | 'base' | 'outsideEdits' | 'mixedEdits'>;

/** Follows the working tree through a run, and knows who made each change: the coder, a check or the user. */
export class WorkingTree {
  readonly checkout: Checkout;
  readonly #run: Run;
  readonly #baseline: Baseline;
  readonly #held = new Set<string>();
  /** In a job's worktree all that differs from the baseline will land, so all of it counts as work. */
  readonly #isUsers: boolean;

  static async open(run: Run, checkout: Checkout, baseline: Baseline): Promise<WorkingTree> {
    const tree = new WorkingTree(run, checkout, baseline);
    if (!(await hasTree(checkout.top, tree.work.base)))
      throw new LemnosError(
        'trees-gone',
        'git no longer has the tree that this work began from. Start it again with --fresh.',
      );
    await tree.#hold(tree.work.base);
    await tree.#closeKilledTurn();
    return tree;
  }

  private constructor(run: Run, checkout: Checkout, baseline: Baseline) {
    this.#run = run;
    this.checkout = checkout;
    this.#baseline = baseline;
    this.#isUsers = run.context.ticket === undefined;
  }

  /** The tree as it was last seen. Work that is taken over from elsewhere counts as the coder's. */
  get work(): Work {
    const { tree } = this.#baseline;
    const isCoding = this.#run.recall(BASELINE) === undefined;
    return this.#run.recall(WORK) ?? { tree, base: tree, isCoding, outsideEdits: 0, editedOutside: [] };
  }

  range(from: string, to: string): TreeRange {
    return { from, to, ignoring: [...bookkeepingFolders(this.#run.project), ...(this.#baseline.ignoring ?? [])] };
  }

  files({ base, tree }: Work): Promise<string[]> {
    return changedFiles(this.checkout, this.range(base, tree));
  }

  async isSame(a: string, b: string): Promise<boolean> {
    return (await this.#edits(a, b)).length === 0;
  }

  /** Looks at the tree between turns, when a change is the user's. Throws, and records nothing, if the work is gone. */
  async look({ afterReview = false } = {}): Promise<Work> {
    const seen = this.work;
    const tree = await snapshot(this.checkout);
    if (seen.isCoding) return this.#record({ ...seen, tree, isCoding: false });
    const edits = await this.#edits(seen.tree, tree);
    if (edits.length === 0) return seen;

    const base = await this.#leaveOut(seen, tree, edits);
    await this.#requireWork(seen, base, tree);
    const names = this.#names(edits);
    const fate = this.#isUsers
      ? "are taken for your own, except where they touch the coder's lines"
      : 'were reviewed with the rest';
    this.#run.note(`Changes to ${listed(names)} were made while no coder was at work, and ${fate}.`);
    return this.#record({
      ...seen,
      tree,
      base,
      outsideEdits: seen.outsideEdits + 1,
      editedOutside: [...new Set([...names, ...seen.editedOutside])].slice(0, MAX_NAMED),
      patchDuringReview:
        afterReview && this.#isUsers ? await reviewablePatch(this.checkout, this.range(seen.tree, tree)) : undefined,
    });
  }

  /** Call it before a coder's turn, and what it returns after. */
  async beginTurn(): Promise<() => Promise<void>> {
    const before = await this.look();
    const lookAtGit = await (this.#isUsers ? watchUserBranch : guardOwnBranch)(this.checkout);
    const endWriting = this.#beginWriting();
    return async () => {
      const [{ tree }, submodules] = await Promise.all([endWriting(), dirtySubmodules(this.checkout)]);
      for (const path of submodules) this.#run.note(`The submodule ${path} has changes, which were not reviewed.`);
      const isAllCommitted = async () => !this.#run.signal.aborted && (await this.#isCommitted(before.tree, tree));
      const notes = (await lookAtGit(isAllCommitted)) ?? [];
      for (const note of notes) this.#run.note(note);
      if (notes.length) this.#run.record(WORK, { ...this.work, mixedEdits: (before.mixedEdits ?? 0) + 1 });
    };
  }

  /** Looks at the tree after the checks. Their by-products are left out of the work. Returns the files that were rewritten. */
  async afterChecks(): Promise<string[]> {
    const seen = this.work;
    let tree = await snapshot(this.checkout);
    const edits = await this.#edits(seen.tree, tree);
    if (edits.length === 0) return [];

    const byproducts = await this.#byproductsAmong(edits);
    const base = await this.#leaveOut(seen, tree, byproducts);
    if (!this.#isUsers) {
      await Promise.all(
        byproducts.map(({ path }) => rm(join(this.checkout.top, path), { force: true, recursive: true })),
      );
      tree = await snapshot(this.checkout);
    }
    await this.#requireWork(seen, base, tree);
    const rewritten = this.#names(edits.filter((edit) => !byproducts.includes(edit)));
    if (byproducts.length)
      this.#run.note(`${listed(this.#names(byproducts))} came from the checks, and did not count as work.`);
    if (rewritten.length)
      this.#run.note(`${listed(rewritten)} changed while the checks ran, and the result went to review.`);
    const files = this.#names(await this.#edits(seen.base, seen.tree));
    const mayBeUsers = this.#isUsers && rewritten.some((file) => !files.includes(file));
    await this.#record({ ...seen, tree, base, mixedEdits: (seen.mixedEdits ?? 0) + Number(mayBeUsers) });
    return rewritten;
  }

  /** Whether the files can be put back as they were in a round, with no sign that this would take an edit of the user's. */
  async canRestore({ tree, outsideEdits, mixedEdits = 0 }: Restorable): Promise<boolean> {
    const now = this.work;
    if (now.outsideEdits !== outsideEdits || (now.mixedEdits ?? 0) !== mixedEdits) return false;
    // A file that git ignored then, such as `.env`, would look new and be deleted.
    return !(await this.#edits(now.tree, tree)).some(({ path }) => posix.basename(path) === '.gitignore');
  }

  /** Puts the files back as they were in a round, and returns their names. */
  async restore({ tree, base }: Restorable): Promise<string[]> {
    const seen = this.work;
    // Files that the checks have left behind since are in the later base, and stay.
    const leftBehind = this.#names(await this.#edits(base, seen.base));
    const whole = this.range(seen.tree, tree);
    const range = { ...whole, ignoring: [...whole.ignoring, ...leftBehind] };
    await checkOutTree(this.checkout, range);
    // Only now, so that files which a kill left half put back count as edits, and end the putting back.
    const endWriting = this.#beginWriting();
    await endWriting();
    return this.#names(await editsIn(this.checkout, range));
  }

  /** Lets git collect the snapshots. A run of which /orch is only a part releases them when it ends. */
  async release(): Promise<void> {
    if (!this.#isUsers || this.#run.isPart) return;
    await saveCodeChanges(this.#run.project, this.#run.state);
    await releaseTrees(this.checkout, this.#holder);
  }

  get #holder(): string {
    return this.#baseline.holder ?? this.#run.state.id;
  }

  /** What has changed by the call of the function that it returns is the run's own work. */
  #beginWriting(): () => Promise<Work> {
    const stopHeartbeat = startHeartbeat(this.#run.context.journal);
    this.#run.record(WORK, { ...this.work, isCoding: true });
    return () => this.look().finally(stopHeartbeat);
  }

  /** A file that changed after a kill may hold both the coder's lines and the user's. It is reviewed, and never put back. */
  async #closeKilledTurn(): Promise<void> {
    const { project, state } = this.#run;
    const seen = this.#run.recall(WORK);
    if (!this.#isUsers || !seen?.isCoding) return;
    const tree = await snapshot(this.checkout);
    await this.#requireWork(seen, seen.base, tree);
    const edits = await this.#edits(seen.tree, tree);
    const isLater = changedAfterKill(project.root, state);
    const later = edits.filter(({ path }) => isLater(join(this.checkout.top, path)));
    if (later.length === 0) return;
    this.#run.note(`${listed(this.#names(later))} changed after a kill in the coder's turn, and went to review.`);
    const inTurn = edits.filter((edit) => !later.includes(edit));
    const atKill = await withEdits(this.checkout, seen.tree, this.range(seen.tree, tree), inTurn);
    await this.#record({ ...seen, tree: atKill, isCoding: false });
    await this.#record({ ...seen, tree, isCoding: false, outsideEdits: seen.outsideEdits + 1 });
  }

  async #record(work: Work): Promise<Work> {
    await this.#hold(work.tree, work.base);
    this.#run.record(WORK, work);
    return this.work;
  }

  async #hold(...trees: string[]): Promise<void> {
    const loose = trees.filter((tree) => !this.#held.has(tree));
    // A job's baseline is a commit, and a ref to it would show in `git log --all`.
    const wanted = loose.filter((tree) => this.#isUsers || tree !== this.#baseline.tree);
    if (wanted.length) await holdTrees(this.checkout, this.#holder, wanted);
    for (const tree of loose) this.#held.add(tree);
  }

  /** The files that are new, or that are neither committed nor part of the work, such as a log that each run rewrites. */
  async #byproductsAmong(edits: Edit[]): Promise<Edit[]> {
    const { base, tree } = this.work;
    const hasHead = await revision(this.checkout.top, 'HEAD');
    const [work, uncommitted] = await Promise.all([this.#edits(base, tree), hasHead ? this.#edits('HEAD', base) : []]);
    const loose = new Set(uncommitted.filter(({ isNew }) => isNew && this.#isUsers).map(({ path }) => path));
    for (const { path } of work) loose.delete(path);
    return edits.filter(({ isNew, path }) => isNew || loose.has(path));
  }

  /** The base from which `edits` do not show as work. */
  async #leaveOut({ base, tree: from }: Work, to: string, edits: Edit[]): Promise<string> {
    return this.#isUsers && edits.length ? withEdits(this.checkout, base, this.range(from, to), edits) : base;
  }

  /** Throws if every file of the work has gone back to the baseline, or to what is committed, as after a stash. */
  async #requireWork(seen: Work, base: string, tree: string): Promise<void> {
    const since = async (from: string) => new Set(this.#names(await this.#edits(from, tree)));
    const [work, changed] = await Promise.all([this.#edits(seen.base, seen.tree), since(seen.tree)]);
    const lost = this.#names(work);
    if (lost.length === 0 || !lost.every((file) => changed.has(file))) return;
    const head = this.#isUsers && (await revision(this.checkout.top, 'HEAD'));
    const [fromBase, fromHead] = await Promise.all([since(base), since(head || base)]);
    if (lost.some((file) => fromBase.has(file) && fromHead.has(file))) return;
    const cause = `The work on ${listed(lost)} is gone from the working tree, so nothing more was spent.`;
    if (!this.#isUsers) throw new LemnosError('work-gone', cause);
    throw new Stopped(
      'work-gone',
      `${cause} Bring it back, as with \`git stash pop\`, and resume. Or start the task again.`,
    );
  }

  async #isCommitted(from: string, to: string): Promise<boolean> {
    const [changed, uncommitted] = await Promise.all([this.#edits(from, to), this.#edits('HEAD', to)]);
    return changed.length > 0 && !changed.some(({ path }) => uncommitted.some((edit) => edit.path === path));
  }

  #edits(from: string, to: string): Promise<Edit[]> {
    return editsIn(this.checkout, this.range(from, to));
  }

  #names(edits: Edit[]): string[] {
    return edits.map(({ path }) => fromDirectory(this.checkout, path));
  }
}
