// Versions of files, held apart from git, so that they outlive `git gc` and cover documents that git ignores.
import { existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { chmod, mkdir, rm, rmdir, stat, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { hasCode } from '../../base/errors.ts';
import { writeAtomic } from '../../base/files.ts';
import { runFiles } from '../../runs/journal.ts';

export interface Version {
  kind: 'file' | 'executable' | 'link';
  /** The file's bytes, or the link's target, as latin1, which keeps every byte and fits in JSON. */
  bytes: string;
}

/** One change to one file. Null is no file. */
export interface Change {
  /** The path from the project's root. */
  path: string;
  before: Version | null;
  after: Version | null;
}

export function versionOfText(text: string | null): Version | null {
  return text === null ? null : { kind: 'file', bytes: Buffer.from(text).toString('latin1') };
}

/** Null when there is nothing at `file`, or a folder. */
export function readVersion(file: string): Version | null {
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return { kind: 'link', bytes: readlinkSync(file, 'latin1') };
    if (!stats.isFile()) return null;
    return { kind: stats.mode & 0o100 ? 'executable' : 'file', bytes: readFileSync(file, 'latin1') };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

/** Gives each file its `after`. Deletions go first, since a file may take the place of a folder. */
export async function applyChanges(root: string, changes: Change[]): Promise<void> {
  for (const { path, after } of changes) if (!after) await remove(root, join(root, path));
  for (const { path, before, after } of changes) if (after) await write(join(root, path), before, after);
}

async function remove(root: string, file: string): Promise<void> {
  await rm(file, { force: true });
  try {
    for (let folder = dirname(file); folder !== root; folder = dirname(folder)) await rmdir(folder);
  } catch {
    // The first folder that holds something else ends the pruning.
  }
}

async function write(file: string, before: Version | null, { kind, bytes }: Version): Promise<void> {
  const content = Buffer.from(bytes, 'latin1');
  // Only empty folders can be in the way here, and a write would follow a link.
  if (!before || before.kind === 'link' || kind === 'link') await rm(file, { force: true, recursive: true });
  await mkdir(dirname(file), { recursive: true });
  if (kind === 'link') return symlink(content, file);
  await writeAtomic(file, content);
  const { mode } = await stat(file);
  if (kind !== before?.kind) await chmod(file, kind === 'executable' ? mode | ((mode & 0o444) >> 2) : mode & ~0o111);
}

/** A compressed record in a run's folder. Plain copies of test files there would be found by test runners. */
export class SavedRecord<Value> {
  readonly #file: string;

  constructor(root: string, runId: string, name: string) {
    this.#file = join(runFiles(root, runId).folder, `${name}.json.gz`);
  }

  read(): Value | undefined {
    return existsSync(this.#file) ? JSON.parse(gunzipSync(readFileSync(this.#file)).toString()) : undefined;
  }

  write(value: Value): Promise<void> {
    return writeAtomic(this.#file, gzipSync(JSON.stringify(value)));
  }
}
