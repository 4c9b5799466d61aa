import { join, posix } from 'node:path';
import { listFolder } from '../../base/files.ts';
import { type Release, tryAcquire } from '../../base/lock.ts';
import type { Project } from '../../base/project.ts';
import { commitMerge, mergeAndCommit, mergeWithoutCommit, pickWithoutCommit } from '../../repo/commits.ts';
import { DEPENDENCY_FILE } from '../../repo/detect-setup.ts';
import { type Checkout, git, nulSeparated } from '../../repo/git.ts';
import { mergeLists } from '../../repo/list-merge.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import { Workspace } from '../job/workspace.ts';
import type { Repository } from '../repository.ts';

/** A worktree in which merges are tried and checked, so that no branch moves until its result is known to be good. */
export class Scratch {
  /** The commit that it was opened at, until another tree has been put in its files. */
  freshAt: string | undefined;
  readonly #repository: Repository;
  readonly #workspace: Workspace;
  readonly #release: Release;
  /** The tree whose dependencies are installed. There is none after a set-up that failed. */
  #installedFor: string | undefined;

  /** Removes the worktrees that a killed process left. */
  static async removeAbandoned(repository: Repository): Promise<void> {
    for (const name of listFolder(repository.worktrees)) {
      const number = /^\.merge-(\d+)$/.exec(name)?.[1];
      const slot = number && trySlot(repository, Number(number));
      if (slot) await removeWorktree(repository.checkout, slot.path).finally(slot.release);
    }
  }

  /** Takes the first numbered folder that no live process has, whatever a dead one left in it. */
  static async open(repository: Repository, start: string, signal: AbortSignal): Promise<Scratch> {
    const { path, release } = takeSlot(repository);
    try {
      await removeWorktree(repository.checkout, path);
      const workspace = await Workspace.open(repository, {
        path,
        start,
        bring: repository.project.config.fleet.copy,
        refresh: true,
        signal,
      });
      return new Scratch(repository, workspace, release, start);
    } catch (error) {
      await removeWorktree(repository.checkout, path).finally(release);
      throw error;
    }
  }

  private constructor(repository: Repository, workspace: Workspace, release: Release, start: string) {
    this.#repository = repository;
    this.#workspace = workspace;
    this.#release = release;
    this.#installedFor = start;
    this.freshAt = start;
  }

  get project(): Project {
    return this.#workspace.project;
  }

  get checkout(): Checkout {
    return this.#workspace.checkout;
  }

  /** Merges `commit` into `onto`. Without conflicts, the result is in the files and `tree` names it. */
  async merge(onto: string, commit: string): Promise<{ tree: string } | { conflicts: string[] }> {
    await this.#reset(onto);
    return this.#resultOf(await mergeWithoutCommit(this.checkout.top, commit, this.#repository.identity));
  }

  /** Merges `commit` into what is checked out, additions to lists included. After a conflict, call `switchTo`. */
  async stack(commit: string): Promise<{ commit: string; tree: string } | { conflicts: string[] }> {
    const { top } = this.checkout;
    const { identity } = this.#repository;
    this.freshAt = undefined;
    const unmerged = await mergeAndCommit(top, commit, identity);
    const conflicts = await mergeLists(top, unmerged);
    if (conflicts.length) return { conflicts };
    if (unmerged.length) await commitMerge(top, identity);
    const [merge = '', tree = ''] = (await git(top, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
    return { commit: merge, tree };
  }

  /** Like `merge`, but takes only the change that `commit` made to its parent. */
  async pick(onto: string, commit: string): Promise<{ tree: string } | { conflicts: string[] }> {
    await this.#reset(onto);
    return this.#resultOf(await pickWithoutCommit(this.checkout.top, commit, this.#repository.identity));
  }

  /** Puts `commit` in the files, and returns its tree. */
  async switchTo(commit: string): Promise<string> {
    await this.#reset(commit);
    return git(this.checkout.top, ['write-tree']);
  }

  async #reset(commit: string): Promise<void> {
    const { checkout, excludedPaths } = this.#workspace;
    this.freshAt = undefined;
    await git(checkout.top, ['reset', '--quiet', '--hard', commit]);
    const spared = excludedPaths.map((path) => `--exclude=/${posix.join(checkout.prefix, path)}`);
    await git(checkout.top, ['clean', '--quiet', '--force', '-d', ...spared]);
  }

  async #resultOf(conflicts: string[]): Promise<{ tree: string } | { conflicts: string[] }> {
    return conflicts.length ? { conflicts } : { tree: await git(this.checkout.top, ['write-tree']) };
  }

  /** Runs the set-up again if `tree`, which the files hold, has other dependencies than those installed. */
  async install(tree: string, signal: AbortSignal): Promise<void> {
    const from = this.#installedFor;
    const changed = from && (await git(this.checkout.top, ['diff-tree', '-r', '--name-only', '-z', from, tree]));
    if (changed !== undefined && !nulSeparated(changed).some((file) => DEPENDENCY_FILE.test(file))) return;
    this.#installedFor = undefined;
    await this.#workspace.setUp(signal);
    this.#installedFor = tree;
  }

  async close(): Promise<void> {
    await removeWorktree(this.#repository.checkout, this.#workspace.checkout.top).finally(this.#release);
  }
}

function takeSlot(repository: Repository): { path: string; release: Release } {
  for (let number = 1; ; number++) {
    const slot = trySlot(repository, number);
    if (slot) return slot;
  }
}

function trySlot({ checkout, worktrees }: Repository, number: number) {
  const release = tryAcquire(join(checkout.commonDir, `lemnos/scratch-${number}.lock`));
  return release && { path: join(worktrees, `.merge-${number}`), release };
}
