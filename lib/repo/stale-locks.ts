// Removes the lock files that a git command of Lemnos leaves when it is killed, and that later ones would fail on.
import { existsSync, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder, readText } from '../base/files.ts';
import { type Checkout, git } from './git.ts';

/** Present while a ref is being deleted, for which git takes a lock that the user's own gits share. */
const DELETING = 'lemnos/deleting';
const DELETION_MS = 5000;

/** Removes the lock file of a branch. Only the one process that writes the branch may call this. */
export async function clearBranchLock({ commonDir }: Checkout, branch: string): Promise<void> {
  const lock = join(commonDir, 'refs/heads', `${branch}.lock`);
  if (existsSync(lock)) await rm(lock);
}

/** Removes the lock files of the refs under `prefix`. Only the one process that writes them may call this. */
export async function clearRefLocks({ commonDir }: Checkout, prefix: string): Promise<void> {
  const locks = listFolder(join(commonDir, prefix)).filter((name) => name.endsWith('.lock'));
  await Promise.all(locks.map((name) => rm(join(commonDir, prefix, name), { force: true })));
}

export async function deleteBranch(repository: Checkout, branch: string): Promise<void> {
  await clearBranchLock(repository, branch);
  await deleteRefs(repository, [`refs/heads/${branch}`]);
}

/** Call this, `deleteBranch` and `clearStaleLocks` only while holding the lock on worktrees. */
export async function deleteRefs({ top, commonDir }: Checkout, refs: string[]): Promise<void> {
  const marker = join(commonDir, DELETING);
  await writeFile(marker, '');
  const input = refs.map((ref) => `delete ${ref}\n`).join('');
  await git(top, ['update-ref', '--stdin'], { input }).finally(() => rm(marker));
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
