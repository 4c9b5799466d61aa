import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { LemnosError } from '../../base/errors.ts';
import { listFolder, readText, writeAtomic } from '../../base/files.ts';
import type { Project } from '../../base/project.ts';
import { outputTail } from '../../base/text.ts';
import { requireUnrefused, runCheck } from '../../evidence/run-check.ts';
import { createCommit } from '../../repo/commits.ts';
import { DEPENDENCY_FILE, detectSetup, type SetupStep } from '../../repo/detect-setup.ts';
import type { TreeRange } from '../../repo/diff.ts';
import { type Checkout, git, hasTree, openCheckout, revision, tryGit } from '../../repo/git.ts';
import { leftBranch } from '../../repo/git-guard.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { clearBranchLock } from '../../repo/stale-locks.ts';
import { checkOutTree, editsIn, treeAfter } from '../../repo/tree-edits.ts';
import { addWorktree, listWorktrees, removeWorktree, untrackedPaths } from '../../repo/worktrees.ts';
import { bookkeepingFolders } from '../../workflows/bookkeeping.ts';
import type { Repository } from '../repository.ts';
import { copyList } from './uncommitted.ts';

/** In the worktree's own git folder. Written last, so its presence says that the worktree is ready for an agent. */
const EXCLUDED_PATHS_FILE = 'lemnos-foreign.json';

export interface WorkspaceOptions {
  path: string;
  /** Detached when absent. A branch that exists is kept as it is. */
  branch?: string;
  start: string;
  /** Files and folders to copy in from the user's checkout, from the project's root. Tracked source in `fleet.copy` is skipped. */
  bring: string[];
  /** Copy them in again, and run the set-up again, even if the worktree is ready. */
  refresh: boolean;
  /** A snapshot to put in the files if the worktree has to be made anew, and the paths to leave out of it. */
  restore?: { tree: string; ignoring: string[] };
  signal: AbortSignal;
}

/** A worktree with all that the project needs in it to build and be worked on. */
export class Workspace {
  readonly project: Project;
  readonly checkout: Checkout;
  /** What was brought in or installed, and is never reviewed or committed. */
  excludedPaths: string[] = [];
  readonly #repository: Repository;
  readonly #branch: string | undefined;

  /** Makes the worktree, or picks up the one that an earlier run left. */
  static async open(repository: Repository, options: WorkspaceOptions): Promise<Workspace> {
    const { path, branch, start, refresh } = options;
    const directory = join(path, repository.checkout.prefix).replace(/[/\\]$/, '');
    if (branch) await clearBranchLock(repository.checkout, branch);
    const earlier = existsSync(join(path, '.git')) ? await openCheckout(directory).catch(() => undefined) : undefined;
    const excludedPaths = earlier && readText(join(earlier.gitDir, EXCLUDED_PATHS_FILE));
    let { restore } = options;
    if (earlier && excludedPaths) {
      const staleLocks = listFolder(earlier.gitDir).filter((name) => name.endsWith('.lock'));
      await Promise.all(staleLocks.map((name) => rm(join(earlier.gitDir, name))));
    } else {
      const isKept = branch && (await revision(repository.checkout.top, branch));
      if (isKept && (await Workspace.#saveStranded(repository, options))) restore = undefined;
      await addWorktree(repository.checkout, path, isKept ? `refs/heads/${branch}` : start, branch);
      await mkdir(directory, { recursive: true });
    }

    const workspace = new Workspace(repository, (excludedPaths && earlier) || (await openCheckout(directory)), branch);
    workspace.excludedPaths = excludedPaths ? JSON.parse(excludedPaths) : [];
    if (!excludedPaths && restore) await workspace.#restore(restore);
    if (!excludedPaths || refresh) await workspace.#prepare(options);
    return workspace;
  }

  /** Commits and removes the branch's worktree from before the repository was moved. Says whether there was one. */
  static async #saveStranded(repository: Repository, options: WorkspaceOptions): Promise<boolean> {
    const { checkout } = repository;
    const { path } = (await listWorktrees(checkout)).find(({ branch }) => branch === options.branch) ?? {};
    if (!path || path === options.path || !existsSync(path)) return false;
    if (!(await tryGit(path, ['rev-parse'])).ok) await tryGit(checkout.top, ['worktree', 'repair', path]);
    const stranded = await openCheckout(path).catch(() => undefined);
    // It may be the user's own, or belong to the repository that this one was copied from.
    if (stranded?.commonDir !== checkout.commonDir || !existsSync(join(stranded.gitDir, EXCLUDED_PATHS_FILE)))
      return false;
    const workspace = await Workspace.open(repository, { ...options, path, refresh: false });
    await workspace.commit('wip: what was left in the worktree');
    await removeWorktree(checkout, path);
    return true;
  }

  private constructor(repository: Repository, checkout: Checkout, branch: string | undefined) {
    this.#branch = branch;
    this.#repository = repository;
    this.checkout = checkout;
    this.project = { ...repository.project, root: checkout.directory };
  }

  /** Commits the work to the worktree's branch, if there is any, and returns the branch's tip. */
  async commit(message: string): Promise<string> {
    const { top } = this.checkout;
    const [tree, heads] = await Promise.all([
      snapshot(this.checkout, this.outsideWork),
      git(top, ['rev-parse', 'HEAD', 'HEAD^{tree}']),
    ]);
    const [head = '', headTree] = heads.split('\n');
    return tree === headTree ? head : this.advance(tree, [head], message);
  }

  /** Commits exactly `change`, whatever the files hold. Undefined, with nothing committed, if it is empty. */
  async commitChange(change: TreeRange, message: string): Promise<string | undefined> {
    const [tree, heads] = await Promise.all([
      treeAfter(this.checkout, change),
      git(this.checkout.top, ['rev-parse', 'HEAD', `${change.from}^{tree}`]),
    ]);
    const [head = '', treeBefore] = heads.split('\n');
    return tree === treeBefore ? undefined : this.advance(tree, [head], message);
  }

  /** Moves the branch and the index to a new commit, and leaves the files as they are. */
  async advance(tree: string, parents: string[], message: string): Promise<string> {
    // The branch that an agent has switched to may be one of the user's.
    if (this.#branch && this.#branch !== (await git(this.checkout.top, ['branch', '--show-current'])))
      throw leftBranch(this.checkout, this.#branch);
    const commit = await createCommit(this.checkout.top, {
      tree,
      parents,
      message,
      identity: this.#repository.identity,
    });
    await git(this.checkout.top, ['reset', '--quiet', commit]);
    return commit;
  }

  /** Installs the dependencies again, if what has been committed since `commit` may have changed them. */
  async setUpSince(commit: string, signal: AbortSignal): Promise<void> {
    const edits = await editsIn(this.checkout, { from: commit, to: 'HEAD', ignoring: [] });
    // Nothing says which files a set-up of the user's own reads.
    if (edits.some(({ path }) => this.project.config.fleet.setup || DEPENDENCY_FILE.test(path)))
      await this.setUp(signal);
  }

  /** Installs the dependencies. */
  async setUp(signal: AbortSignal): Promise<void> {
    const { root, config } = this.project;
    const { setup } = config.fleet;
    const original = this.#repository.project.root;
    const steps: SetupStep[] =
      setup === undefined ? detectSetup(this.checkout, original) : setup ? [{ command: setup, folder: root }] : [];
    if (steps.length === 0) return;
    const before = await untrackedPaths(this.checkout);
    for (const { command, folder, isGit } of steps) {
      // Like the git that made the worktree, it needs the user's log-in and writes to git's own folder.
      const settings = isGit ? { ...config, sandbox: { ...config.sandbox, mode: 'off' as const } } : config;
      const { passed, output, refusal } = await runCheck({ root, config: settings }, { command, gates: true }, signal, {
        env: { LEMNOS_CHECKOUT: original },
        installs: true,
        cwd: folder,
      });
      if (!passed) {
        requireUnrefused(command, { refusal });
        throw new LemnosError(
          'setup-failed',
          `The set-up command \`${command}\` failed: ${outputTail(output)} Correct fleet.setup in the config.`,
        );
      }
    }
    await this.exclude((await untrackedPaths(this.checkout)).filter((path) => !before.includes(path)));
  }

  async #prepare({ bring, signal }: WorkspaceOptions): Promise<void> {
    const source = this.#repository.project.root;
    const { copy } = this.project.config.fleet;
    const lacking = bring.some((path) => copy.includes(path)) ? await copyList(this.#repository) : [];
    const wanted = new Set([...bring.filter((path) => !copy.includes(path)), ...lacking]);
    const present = [...wanted].filter((path) => existsSync(join(source, path)));
    await Promise.all(
      present.map((path) =>
        cp(join(source, path), join(this.project.root, path), { recursive: true, dereference: true }),
      ),
    );
    await this.exclude(present);
    await this.setUp(signal);
    await writeAtomic(this.#excludedPathsFile, JSON.stringify(this.excludedPaths));
  }

  /** Without the snapshot, which `git gc` may have taken, the job finds its work gone and says so. */
  async #restore({ tree, ignoring }: NonNullable<WorkspaceOptions['restore']>): Promise<void> {
    if (await hasTree(this.checkout.top, tree))
      await checkOutTree(this.checkout, { from: 'HEAD', to: tree, ignoring: [...this.outsideWork, ...ignoring] });
  }

  /** The range from a tree or commit to the files as they are now, without the paths that are no part of the work. */
  async changesSince(from: string): Promise<TreeRange> {
    return { from, to: await snapshot(this.checkout), ignoring: this.outsideWork };
  }

  /** The paths that are no part of the work. */
  get outsideWork(): string[] {
    return [...bookkeepingFolders(this.project), ...this.excludedPaths];
  }

  /** Keeps `paths` out of the work, also for whoever opens the worktree later. */
  async exclude(paths: string[]): Promise<void> {
    if (paths.every((path) => this.excludedPaths.includes(path))) return;
    this.excludedPaths = [...new Set([...this.excludedPaths, ...paths])];
    if (existsSync(this.#excludedPathsFile))
      await writeAtomic(this.#excludedPathsFile, JSON.stringify(this.excludedPaths));
  }

  get #excludedPathsFile(): string {
    return join(this.checkout.gitDir, EXCLUDED_PATHS_FILE);
  }
}
