import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ensureIgnoredFolder } from '../../base/files.ts';
import { findRoot } from '../../base/project.ts';
import type { Caller } from '../tool-call.ts';

export interface OutputRequest {
  output_dir?: string;
}

/** Gives `work` a new folder, so that no call replaces a file. A call that fails leaves nothing behind. */
export async function inNewFolder<Result>(
  prefix: string,
  { output_dir }: OutputRequest,
  { directory }: Caller,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const parent = output_dir
    ? resolve(directory, output_dir)
    : ensureIgnoredFolder(join(findRoot(directory), '.lemnos', 'graphics'));
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, `${prefix}-`));
  try {
    return await work(folder);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}
