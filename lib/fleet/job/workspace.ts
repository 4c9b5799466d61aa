import { existsSync, statSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { LemnosError } from '../../base/errors.ts';
import { listFolder, readText, writeAtomic } from '../../base/files.ts';
import type { Project } from '../../base/project.ts';
import { oneLine } from '../../base/text.ts';
import { runCheck } from '../../evidence/run-check.ts';
import { createCommit } from '../../repo/commits.ts';
import { detectSetup } from '../../repo/detect-setup.ts';
import type { TreeRange } from '../../repo/diff.ts';
import { type Checkout, git, openCheckout, revision } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { clearBranchLock } from '../../repo/stale-locks.ts';
import { addWorktree, untrackedPaths } from '../../repo/worktrees.ts';
import { bookkeepingFolders } from '../../workflows/bookkeeping.ts';
import type { Repository } from '../repository.ts';

/** In the worktree's own git folder. Written last, so its presence says that the worktree is ready for an agent. */
const EXCLUDED_PATHS_FILE = 'lemnos-foreign.json';

export interface WorkspaceOptions {
  path: string;
  /** Detached when absent. A branch that exists is kept as it is. */
  branch?: string;
  start: string;
  /** Files and folders to copy in from the user's checkout, from the project's root. */
  bring: string[];
  /** Copy them in again, and run the set-up again, even if the worktree is ready. */
  refresh: boolean;
  signal: AbortSignal;
}

/** A worktree with all that the project needs in it to build and be worked on. */
export class Workspace {
  readonly project: Project;
  readonly checkout: Checkout;
  /** What was brought in or installed, and is never reviewed or committed. */
  excludedPaths: string[] = [];
  readonly #repository: Repository;

  /** Makes the worktree, or picks up the one that an earlier run left. */
  static async open(repository: Repository, options: WorkspaceOptions): Promise<Workspace> {
    const { path, branch, start, refresh } = options;
    const directory = join(path, repository.checkout.prefix).replace(/[/\\]$/, '');
    if (branch) await clearBranchLock(repository.checkout, branch);
    const earlier = existsSync(join(path, '.git')) ? await openCheckout(directory).catch(() => undefined) : undefined;
    const excludedPaths = earlier && readText(join(earlier.gitDir, EXCLUDED_PATHS_FILE));
    if (earlier && excludedPaths) {
      const staleLocks = listFolder(earlier.gitDir).filter((name) => name.endsWith('.lock'));
      await Promise.all(staleLocks.map((name) => rm(join(earlier.gitDir, name))));
    } else {
      await addWorktree(
        repository.checkout,
        path,
        (branch && (await revision(repository.checkout.top, branch))) || start,
        branch,
      );
      await mkdir(directory, { recursive: true });
    }

    const workspace = new Workspace(repository, (excludedPaths && earlier) || (await openCheckout(directory)));
    workspace.excludedPaths = excludedPaths ? JSON.parse(excludedPaths) : [];
    if (!excludedPaths || refresh) await workspace.#prepare(options);
    return workspace;
  }

  private constructor(repository: Repository, checkout: Checkout) {
    this.#repository = repository;
    this.checkout = checkout;
    this.project = { ...repository.project, root: checkout.directory };
  }

  /** Commits the work to the worktree's branch, if there is any, and returns the branch's tip. */
  async commit(message: string): Promise<string> {
    const { top } = this.checkout;
    const [tree, heads] = await Promise.all([
      snapshot(this.checkout, this.#outsideWork()),
      git(top, ['rev-parse', 'HEAD', 'HEAD^{tree}']),
    ]);
    const [head = '', headTree] = heads.split('\n');
    return tree === headTree ? head : this.advance(tree, [head], message);
  }

  /** Moves the branch and the index to a new commit, and leaves the files as they are. */
  async advance(tree: string, parents: string[], message: string): Promise<string> {
    const commit = await createCommit(this.checkout.top, {
      tree,
      parents,
      message,
      identity: this.#repository.identity,
    });
    await git(this.checkout.top, ['reset', '--quiet', commit]);
    return commit;
  }

  /** Those of `paths` that were written to after the worktree was made ready. */
  changedSinceCopied(paths: string[]): string[] {
    const modified = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const ready = modified(join(this.checkout.gitDir, EXCLUDED_PATHS_FILE));
    return paths.filter((path) => modified(join(this.project.root, path)) > ready);
  }

  /** Installs the dependencies. */
  async setUp(signal: AbortSignal): Promise<void> {
    const { root, config } = this.project;
    const { setup } = config.fleet;
    const original = this.#repository.project.root;
    const steps =
      setup === undefined ? detectSetup(this.checkout, original) : setup ? [{ command: setup, folder: root }] : [];
    if (steps.length === 0) return;
    const before = await untrackedPaths(this.checkout);
    for (const { command, folder } of steps) {
      const { passed, output } = await runCheck({ root: folder, config }, { command, gates: true }, signal, {
        env: { LEMNOS_CHECKOUT: original },
      });
      if (!passed) {
        throw new LemnosError(
          'setup-failed',
          `The set-up command \`${command}\` failed: ${oneLine(output.slice(-400))} Correct fleet.setup in the config.`,
        );
      }
    }
    this.exclude((await untrackedPaths(this.checkout)).filter((path) => !before.includes(path)));
  }

  async #prepare({ bring, signal }: WorkspaceOptions): Promise<void> {
    const source = this.#repository.project.root;
    const present = bring.filter((path) => existsSync(join(source, path)));
    await Promise.all(
      present.map((path) =>
        cp(join(source, path), join(this.project.root, path), { recursive: true, dereference: true }),
      ),
    );
    this.exclude(present);
    await this.setUp(signal);
    await writeAtomic(join(this.checkout.gitDir, EXCLUDED_PATHS_FILE), JSON.stringify(this.excludedPaths));
  }

  /** The range from a tree or commit to the files as they are now, without the paths that are no part of the work. */
  async changesSince(from: string): Promise<TreeRange> {
    return { from, to: await snapshot(this.checkout), ignoring: this.#outsideWork() };
  }

  #outsideWork(): string[] {
    return [...bookkeepingFolders(this.project), ...this.excludedPaths];
  }

  exclude(paths: string[]): void {
    this.excludedPaths = [...new Set([...this.excludedPaths, ...paths])];
  }
}
