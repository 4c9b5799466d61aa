import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { withLock } from '../base/lock.ts';
import { looksGenerated } from './generated.ts';
import { type Checkout, git, nulSeparated, tryGit } from './git.ts';
import { clearStaleLocks, deleteBranch } from './stale-locks.ts';

const LOCK_WAIT_MS = 10 * 60_000;
const MAX_LISTED_FILES = 200;

export interface Worktree {
  path: string;
  /** The branch is undefined when HEAD is detached. */
  branch: string | undefined;
}

export async function listWorktrees(repository: Checkout): Promise<Worktree[]> {
  const list = await exclusively(repository, () => git(repository.top, ['worktree', 'list', '--porcelain']));
  return list.split('\n\n').map((record) => ({
    path: /^worktree (.*)$/m.exec(record)?.[1] ?? '',
    branch: /^branch refs\/heads\/(.*)$/m.exec(record)?.[1],
  }));
}

/** Checks out `start` at `path`: on a `branch` that is set to it, or detached. Whatever was at `path` is replaced. */
export async function addWorktree(repository: Checkout, path: string, start: string, branch?: string): Promise<void> {
  await rm(path, { recursive: true, force: true });
  // Without the parent folder, git does not recognise a lost worktree's path, and registers it twice.
  await mkdir(dirname(path), { recursive: true });
  // Forced twice, to take over what git remembers of a worktree whose making was cut short.
  const args = ['worktree', 'add', '--quiet', '--force', '--force', '--no-checkout'];
  await exclusively(repository, async () => {
    // Not with -B, which refuses a branch that such a worktree has.
    if (branch) await git(repository.top, ['update-ref', `refs/heads/${branch}`, start]);
    await git(repository.top, [...args, path, ...(branch ? [branch] : ['--detach', start])]);
  });
  await git(path, ['reset', '--quiet', '--hard']);
}

/** Removes the worktree and, if one is named, its branch. Either may be gone already. */
export async function removeWorktree(repository: Checkout, path: string, branch?: string): Promise<void> {
  // Without this file, what a kill leaves of the folder cannot pass for a worktree whose files were deleted.
  await rm(join(path, '.git'), { recursive: true, force: true });
  await rm(path, { recursive: true, force: true, maxRetries: 3 });
  await exclusively(repository, async () => {
    await tryGit(repository.top, ['worktree', 'remove', '--force', '--force', path]);
    if (branch) await deleteBranch(repository, branch);
  });
}

/**
 * Untracked files that git does not ignore, from the checkout's directory. A wholly new folder is one entry only if it
 * is large or looks generated, since a folder that is left out takes later files in it along.
 */
export async function untrackedPaths({ directory }: Checkout): Promise<string[]> {
  const list = async (...args: string[]) =>
    nulSeparated(await git(directory, ['ls-files', '--others', '--exclude-standard', '-z', ...args]));
  const paths: string[] = [];
  for (const entry of await list('--directory', '--no-empty-directory', ':/')) {
    const files = entry.endsWith('/') && !looksGenerated(entry) ? await list(`:(literal)${entry}`) : [entry];
    paths.push(...(files.length > MAX_LISTED_FILES ? [entry] : files));
  }
  return paths;
}

/** git reads every worktree's files when it adds one, and fails on any that another git has half written. */
export function exclusively<T>(repository: Checkout, work: () => Promise<T>): Promise<T> {
  const lock = join(repository.commonDir, 'lemnos/worktrees.lock');
  return withLock(lock, () => clearStaleLocks(repository).then(work), LOCK_WAIT_MS);
}
