// Works out what taking changes back would make of the files as they are now. It writes nothing in the project.
import { lstatSync, readdirSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { portablePath, withTempFolder } from '../../base/files.ts';
import { tryGit } from '../../repo/git.ts';
import { type Change, readVersion, type Version } from './versions.ts';

const CONFLICT = Symbol('conflict');

export interface Reversal {
  /** From the files as they are now. */
  changes: Change[];
  /** The paths where a later edit is in the way. */
  conflicts: string[];
}

/** An edit to one file that takes no merge, such as clearing ticks, whose neighbouring lines would conflict. */
export interface Adjustment {
  path: string;
  edit(version: Version): Version;
}

/** Reverses `made`, which is oldest first, and keeps every other edit. `adjust` is applied to each version first. */
export async function reverse(root: string, made: Change[], adjust?: Adjustment): Promise<Reversal> {
  const paths = new Set([...made, ...(adjust ? [adjust] : [])].map(({ path }) => path));
  const changes: Change[] = [];
  const conflicts: string[] = [];
  for (const path of [...paths].sort()) {
    const adjusted = (version: Version | null) => (version && adjust?.path === path ? adjust.edit(version) : version);
    // A path below a link that took a folder's place would be read through that link.
    const isBelowFile = foldersOf(path).some((folder) => paths.has(folder) && readVersion(join(root, folder)));
    const now = isBelowFile ? null : readVersion(join(root, path));
    let result: Version | null | typeof CONFLICT = adjusted(now);
    for (const { before, after } of joined(made.filter((change) => change.path === path)).reverse())
      if (result !== CONFLICT) result = await revertOne(result, adjusted(before), adjusted(after));
    if (result === CONFLICT) conflicts.push(path);
    else if (!isDeepStrictEqual(result, now)) changes.push({ path, before: now, after: result });
  }
  const removed = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  const blocked = changes.filter(({ path, before }) => !before && isInTheWay(root, path, removed));
  return { changes, conflicts: [...conflicts, ...blocked.map(({ path }) => path)] };
}

/** Makes one change of those that follow each other with no other edit between them. */
function joined(changes: Change[]): Change[] {
  const result: Change[] = [];
  for (const change of changes) {
    const last = result.at(-1);
    if (last && isDeepStrictEqual(last.after, change.before)) last.after = change.after;
    else result.push({ ...change });
  }
  return result;
}

async function revertOne(
  now: Version | null,
  before: Version | null,
  after: Version | null,
): Promise<Version | null | typeof CONFLICT> {
  if (isDeepStrictEqual(now, before) || isDeepStrictEqual(before, after)) return now;
  if (isDeepStrictEqual(now, after)) return before;
  if (!now || !after || [now, before, after].some((version) => version?.kind === 'link')) return CONFLICT;

  const respell = endingsLike(now.bytes, after.bytes);
  const isUnedited = respell(after.bytes) === now.bytes;
  if (!before) return isUnedited ? null : CONFLICT;
  const kind = before.kind === after.kind ? now.kind : before.kind;
  if (isUnedited) return { kind, bytes: respell(before.bytes) };
  if (before.bytes === after.bytes) return { kind, bytes: now.bytes };
  const bytes = await mergeLines(now.bytes, respell(after.bytes), respell(before.bytes));
  return bytes === undefined ? CONFLICT : { kind, bytes };
}

/** Gives text the line endings of `now` where `recorded` has the others, as after git or an editor converted them. */
function endingsLike(now: string, recorded: string): (bytes: string) => string {
  const endingOf = (bytes: string) => {
    const endings = new Set(bytes.includes('\0') ? [] : bytes.match(/\r?\n/g));
    return endings.size === 1 ? [...endings][0] : undefined;
  };
  const [wanted, found] = [endingOf(now), endingOf(recorded)];
  return (bytes) => (wanted && found && wanted !== found ? bytes.replace(/\r?\n/g, wanted) : bytes);
}

/** git's three-way merge. Undefined on a conflict, and for binary files. */
function mergeLines(ours: string, base: string, theirs: string): Promise<string | undefined> {
  return withTempFolder('merge', async (folder) => {
    const files = { ours, base, theirs };
    for (const [name, bytes] of Object.entries(files)) await writeFile(join(folder, name), bytes, 'latin1');
    const { ok } = await tryGit(folder, ['merge-file', '--quiet', ...Object.keys(files)]);
    return ok ? await readFile(join(folder, 'ours'), 'latin1') : undefined;
  });
}

/** Whether a file that stays is where `path` needs a folder, or is in a folder where `path` needs to be. */
function isInTheWay(root: string, path: string, removed: Set<string>): boolean {
  const file = foldersOf(path).find((folder) => readVersion(join(root, folder)));
  if (file) return !removed.has(file);
  if (!lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory()) return false;
  return readdirSync(join(root, path), { recursive: true, withFileTypes: true }).some(
    (entry) => !entry.isDirectory() && !removed.has(portablePath(root, join(entry.parentPath, entry.name))),
  );
}

/** The folders that lead to `path`, outermost first. */
function foldersOf(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' ? [] : [...foldersOf(parent), parent];
}
