// Versions of files, held apart from git, so that they outlive `git gc` and cover documents that git ignores.
import { existsSync, lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { chmod, chown, mkdir, rename, rm, rmdir, stat, symlink, writeFile } from 'node:fs/promises';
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
  for (const { path, after } of changes) if (after) await write(join(root, path), after);
}

async function remove(root: string, file: string): Promise<void> {
  await rm(file, { force: true });
  try {
    for (let folder = dirname(file); folder !== root; folder = dirname(folder)) await rmdir(folder);
  } catch {
    // The first folder that holds something else ends the pruning.
  }
}

/** Replaces the file in one step, kind and all, since a state in between would look like a later edit of the user's. */
async function write(file: string, { kind, bytes }: Version): Promise<void> {
  const content = Buffer.from(bytes, 'latin1');
  const old = lstatSync(file, { throwIfNoEntry: false });
  // The name is always the same, so that the next undo uses up what a killed one left.
  const draft = join(dirname(file), '.lemnos-undo');
  await mkdir(dirname(file), { recursive: true });
  await rm(draft, { force: true });
  if (kind === 'link') await symlink(content, draft);
  else await writeDraft(draft, content, kind === 'executable', old?.isFile() ? old : undefined);
  // Only empty folders can be in the way here.
  if (old?.isDirectory()) await rm(file, { recursive: true });
  await rename(draft, file);
}

/** The draft gets the owner and the permissions of the file that it will replace. */
async function writeDraft(draft: string, content: Buffer, isExecutable: boolean, old?: Stats): Promise<void> {
  await writeFile(draft, content, { flush: true, mode: old?.mode });
  // Only root may give a file away.
  if (old) await chown(draft, old.uid, old.gid).catch(() => {});
  const { mode } = old ?? (await stat(draft));
  const toggled = isExecutable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
  await chmod(draft, Boolean(mode & 0o100) === isExecutable ? mode : toggled);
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
