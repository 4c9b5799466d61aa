import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { userStateFolder } from '../base/config.ts';

/** Holds the repositories of an eval's open attempts. An attempt whose repository is gone begins again in a new one. */
export function workFolderOf(runId: string): string {
  return join(userStateFolder(), 'eval', runId);
}

export function removeWork(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
