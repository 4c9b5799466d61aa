import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { LemnosError } from '../../base/errors.ts';
import { listFolder } from '../../base/files.ts';
import { isHeld, tryAcquire } from '../../base/lock.ts';

// Scratch folders are numbered, and each is held by a kernel lock. A path that recurs lets a later round reuse the
// results of checks, and a folder whose lock is free was left behind by a killed process.

export interface Slot {
  /** Empty at first. */
  folder: string;
  /** Removes the folder. */
  release(): Promise<void>;
}

export async function takeSlot(): Promise<Slot> {
  await removeAbandonedCopies();
  for (let number = 1; ; number++) {
    const slot = trySlot(String(number));
    if (!slot) continue;
    await remove(slot.folder);
    mkdirSync(slot.folder);
    return slot;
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
  for (const folder of abandonedCopies()) await trySlot(basename(folder))?.release();
}

function trySlot(name: string): Slot | undefined {
  const folder = join(scratchHome(), name);
  const unlock = tryAcquire(`${folder}.lock`);
  // A folder that cannot be removed now is tried again by the next run, and is no reason to lose this one's evidence.
  const release = () => remove(folder).then(unlock, unlock);
  return unlock && { folder, release };
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

function scratchHome(): string {
  const user = process.getuid?.();
  const home = join(realpathSync(tmpdir()), `lemnos-scratch-${user ?? 'user'}`);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (user !== undefined && lstatSync(home).uid !== user)
    throw new LemnosError('not-owner', `${home} belongs to another user. Set TMPDIR to a folder of your own.`);
  return home;
}
