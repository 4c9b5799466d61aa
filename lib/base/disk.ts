import { statfsSync } from 'node:fs';
import { LemnosError, messageOf } from './errors.ts';

/** The free space that is enough for any prompt and its reply. */
const MIN_FREE_BYTES = 4 * 1024 * 1024;

/** Throws if the disk is nearly full. Call it before a turn is paid for, and before a failure is blamed on the work. */
export function requireRoom(folder: string): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < MIN_FREE_BYTES)
    throw new LemnosError('disk-full', `No space left on device: ${folder}. Free some, then resume.`);
}

/** Recognises a full disk by the error's message, which reads the same from Node and from other programs. */
export function isDiskFull(error: unknown): boolean {
  return /no space left on device/i.test(messageOf(error));
}
