// Removes the lock files that a git command of Lemnos leaves when it is killed, and that later ones would fail on.
import { existsSync, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder, readText } from '../base/files.ts';
import { type Checkout, git } from './git.ts';

/** Present while a branch is being deleted, for which git takes a lock that the user's own gits share. */
const DELETING = 'lemnos/deleting';
const DELETION_MS = 5000;

/** Removes the lock file of a branch. Only the one process that writes the branch may call this. */
export async function clearBranchLock({ commonDir }: Checkout, branch: string): Promise<void> {
  const lock = join(commonDir, 'refs/heads', `${branch}.lock`);
  if (existsSync(lock)) await rm(lock);
}

/** Call this, and `clearStaleLocks`, only while holding the lock on worktrees. */
export async function deleteBranch(repository: Checkout, branch: string): Promise<void> {
  const marker = join(repository.commonDir, DELETING);
  await clearBranchLock(repository, branch);
  await writeFile(marker, '');
  await git(repository.top, ['update-ref', '-d', `refs/heads/${branch}`]).finally(() => rm(marker));
}

export async function clearStaleLocks({ commonDir }: Checkout): Promise<void> {
  const made = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN;
  const [marker, sharedLock] = [join(commonDir, DELETING), join(commonDir, 'packed-refs.lock')];
  const delay = made(sharedLock) - made(marker);
  // The shared lock is ours only if it was taken during a deletion that never ended.
  if (delay >= 0 && delay < DELETION_MS) await rm(sharedLock, { force: true });
  await rm(marker, { force: true });

  for (const name of listFolder(join(commonDir, 'worktrees'))) {
    const folder = join(commonDir, 'worktrees', name);
    if (readText(join(folder, 'commondir')) === '') await rm(folder, { recursive: true });
  }
}
