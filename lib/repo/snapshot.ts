import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode, LemnosError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { type Checkout, git, nulSeparated, tryGit } from './git.ts';

export interface SavedIndex {
  bytes: Buffer;
  modified: Date;
}

/**
 * The working tree as a git tree, new files included. The user's index and refs are not touched.
 * The paths in `asCommitted`, from the checkout's directory, are taken from HEAD instead.
 */
export async function snapshot(checkout: Checkout, asCommitted: string[] = []): Promise<string> {
  return withIndexCopy(await readIndex(checkout), async (env) => {
    await addAll(checkout.top, env);
    if (asCommitted.length)
      await git(checkout.directory, ['--literal-pathspecs', 'reset', '--quiet', 'HEAD', '--', ...asCommitted], { env });
    return git(checkout.top, ['write-tree'], { env });
  });
}

/** Stages the whole working tree in the index that `env` names. */
export async function addAll(top: string, env: Record<string, string>): Promise<void> {
  const { ok, stderr } = await tryGit(top, ['add', '--all', '--sparse', '--ignore-errors'], { env });
  // An empty nested repository is only an error. Anything fatal would leave changes out of the review.
  if (!ok && /^(?:fatal|usage):/m.test(stderr))
    throw new LemnosError('git-failed', `git cannot read the changes: ${oneLine(stderr)}`);
}

/** Those with changes of their own, which no snapshot holds. */
export async function dirtySubmodules({ top }: Checkout): Promise<string[]> {
  if (!existsSync(join(top, '.gitmodules'))) return [];
  const status = await git(top, ['status', '--porcelain=2', '--ignore-submodules=none', '-z']);
  return nulSeparated(status).flatMap((entry) => /^1 .. S.(?!\.\.).. (?:\S+ ){5}(.+)/.exec(entry)?.[1] ?? []);
}

/** Undefined in a repository where nothing was ever staged. */
export async function readIndex({ gitDir }: Checkout, path = join(gitDir, 'index')): Promise<SavedIndex | undefined> {
  try {
    return { modified: (await stat(path)).mtime, bytes: await readFile(path) };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

async function writeIndex(path: string, index: SavedIndex | undefined): Promise<void> {
  if (!index) return rm(path, { force: true });
  await writeFile(path, index.bytes);
  // git rereads only the files that are as new as its index, so a copy must not look newer than the original.
  const earlier = new Date(index.modified.getTime() - 1);
  await utimes(path, earlier, earlier);
}

/** Runs `work` with the environment that points git at a throwaway copy of `index`. */
export async function withIndexCopy<T>(
  index: SavedIndex | undefined,
  work: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  const copy = join(tmpdir(), `lemnos-index-${randomUUID()}`);
  try {
    await writeIndex(copy, index);
    return await work({ GIT_INDEX_FILE: copy });
  } finally {
    await rm(copy, { force: true });
  }
}
