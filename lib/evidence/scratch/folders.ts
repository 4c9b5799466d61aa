import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LemnosError } from '../../base/errors.ts';
import { listFolder } from '../../base/files.ts';
import { isHeld, tryAcquire } from '../../base/lock.ts';

// Scratch folders are numbered, and each is held by a kernel lock. A path that recurs lets a later round reuse the
// results of checks, and a folder whose lock is free was left behind by a killed process.

/** Runs `work` in an empty folder, which is removed afterwards. */
export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  await removeAbandonedCopies();
  for (let number = 1; ; number++) {
    const folder = join(scratchHome(), String(number));
    const unlock = tryAcquire(`${folder}.lock`);
    if (!unlock) continue;
    try {
      if (!(await tryRemove(folder))) continue;
      mkdirSync(folder);
      return await work(folder).finally(() => tryRemove(folder));
    } finally {
      unlock();
    }
  }
}

/** The folders of the scratch copies that no live process holds. */
export function abandonedCopies(): string[] {
  const home = scratchHome();
  return listFolder(home).flatMap((name) =>
    /^\d+$/.test(name) && !isHeld(join(home, `${name}.lock`)) ? join(home, name) : [],
  );
}

export async function removeAbandonedCopies(): Promise<void> {
  for (const folder of abandonedCopies()) {
    const unlock = tryAcquire(`${folder}.lock`);
    if (unlock) await tryRemove(folder).finally(unlock);
  }
}

/** A test may leave what cannot be removed, such as a read-only folder. That is no reason to lose any run's evidence. */
function tryRemove(folder: string): Promise<boolean> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 }).then(
    () => true,
    () => false,
  );
}

function scratchHome(): string {
  const user = process.getuid?.();
  const home = join(realpathSync(tmpdir()), `lemnos-scratch-${user ?? 'user'}`);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (user !== undefined && lstatSync(home).uid !== user)
    throw new LemnosError('not-owner', `${home} belongs to another user. Set TMPDIR to a folder of your own.`);
  return home;
}
