import { join } from 'node:path';
import { readText, writeAtomic } from '../../base/files.ts';
import type { Checkout } from '../../repo/git.ts';

const MAX_TAKEN = 2000;

/** Where the integration branch was last forked from the user's history. */
export interface LastStart {
  /** The user's branch. It is empty for a detached HEAD. */
  branch: string;
  commit: string;
  /** Landed commits that left the branch because the user had taken them. A squash keeps no other trace of them. */
  taken: string[];
}

/** Undefined before the first fleet in this clone. */
export function readLastStart(checkout: Checkout): LastStart | undefined {
  const text = readText(fileOf(checkout));
  return text ? JSON.parse(text) : undefined;
}

/** Adds to the commits that were taken before. */
export function recordStart(checkout: Checkout, start: LastStart): Promise<void> {
  const taken = [...new Set([...(readLastStart(checkout)?.taken ?? []), ...start.taken])].slice(-MAX_TAKEN);
  return writeAtomic(fileOf(checkout), JSON.stringify({ ...start, taken }));
}

function fileOf({ commonDir }: Checkout): string {
  return join(commonDir, 'lemnos/last-start.json');
}
