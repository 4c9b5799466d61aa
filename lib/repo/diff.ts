import { posix } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { isUnder } from '../base/files.ts';
import { type Checkout, git, nulSeparated } from './git.ts';

export const MAX_PATCH_CHARS = 200_000;
const MAX_CHANGED_FILES = 1000;
/** git then takes a larger file for binary, and does not read it. */
export const SKIP_HUGE_FILES = 'core.bigFileThreshold=2m';
export const LOCKFILE = /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|[\w.-]+\.lock)$/;

export interface TreeRange {
  from: string;
  to: string;
  /** Folders that are no part of the work, relative to the checkout's directory. */
  ignoring: string[];
}

/** A file's path from the top of the working tree, and its line of `git diff-tree --raw`. */
type RawChange = { path: string; change: string };

const OBJECT_ID = /^[0-9a-f]{40,}$/;
/** A round asks for one diff several times, and that of two object ids never changes. */
const lastRawDiff = new WeakMap<Checkout, { key: string; changes: RawChange[] }>();

export async function rawDiff(checkout: Checkout, range: TreeRange): Promise<RawChange[]> {
  const { from, to, ignoring } = range;
  if (from === to) return [];
  const key = JSON.stringify([from, to, ignoring]);
  const last = lastRawDiff.get(checkout);
  if (last?.key === key) return last.changes;
  const fields = nulSeparated(await diffTree(checkout, range, ['--raw', '-z']));
  const changes = fields.flatMap((change, index) => (index % 2 ? [] : { change, path: fields[index + 1] ?? '' }));
  if (OBJECT_ID.test(from) && OBJECT_ID.test(to)) lastRawDiff.set(checkout, { key, changes });
  return changes;
}

/** Those of the range's `ignoring` paths that hide a change. */
export async function ignoredChanges(checkout: Checkout, range: TreeRange): Promise<string[]> {
  const files = (await rawDiff(checkout, { ...range, ignoring: [] })).map(({ path }) => fromDirectory(checkout, path));
  return range.ignoring.filter((path) => files.some((file) => isUnder([path], file)));
}

/** Relative to the checkout's directory. Refuses more than a reviewer could take in. */
export async function changedFiles(checkout: Checkout, range: TreeRange): Promise<string[]> {
  const files = (await rawDiff(checkout, range)).map(({ path }) => fromDirectory(checkout, path));
  if (files.length <= MAX_CHANGED_FILES) return files;
  const example = files[files.length >> 1];
  throw new UsageError(
    'too-large',
    `${files.length} files have changed, such as ${example}, and at most ${MAX_CHANGED_FILES} can be reviewed. Add generated ones to .gitignore, or split the work.`,
  );
}

export interface FileChange {
  path: string;
  type: 'added' | 'deleted' | 'modified';
  additions: number;
  deletions: number;
}

export async function fileChanges(checkout: Checkout, range: TreeRange): Promise<FileChange[]> {
  const list = async (format: string) => nulSeparated(await diffTree(checkout, range, [format, '-z']));
  const [statuses, counts] = await Promise.all([list('--name-status'), list('--numstat')]);
  return counts.map((line, index) => {
    const [additions, deletions, ...name] = line.split('\t');
    const status = statuses[2 * index];
    return {
      path: fromDirectory(checkout, name.join('\t')),
      type: status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified',
      // A binary file has a dash for each.
      additions: Number(additions) || 0,
      deletions: Number(deletions) || 0,
    };
  });
}

/** The unified diff of each changed file. */
export async function wholePatch(checkout: Checkout, range: TreeRange): Promise<string[]> {
  return (await diffTree(checkout, range, ['--patch', '--find-renames'])).split(/^(?=diff --git )/m);
}

/** A unified diff for a reviewer. Lockfiles, and the largest files past the size limit, are named but not shown. */
export async function reviewablePatch(
  checkout: Checkout,
  range: TreeRange,
  maxChars = MAX_PATCH_CHARS,
): Promise<string> {
  const files = (await wholePatch(checkout, range)).map((text) => ({ text, header: text.split('\n', 1)[0] ?? '' }));
  let room = maxChars;
  for (const file of files.toSorted((a, b) => a.text.length - b.text.length)) {
    if (!LOCKFILE.test(file.header) && file.text.length <= room) room -= file.text.length;
    else file.text = `${file.header}\n[${file.text.length} characters not shown. Read the file where it matters.]\n`;
  }
  return files.map(({ text }) => text).join('');
}

// Plumbing, so that the user's diff settings cannot change what a reviewer sees.
export function diffTree(
  { directory }: Checkout,
  { from, to, ignoring }: TreeRange,
  format: string[],
): Promise<string> {
  const paths = [':/', ...ignoring.map((folder) => `:(exclude,literal)${folder}`)];
  return git(directory, ['diff-tree', '-r', ...format, from, to, '--', ...paths], { settings: [SKIP_HUGE_FILES] });
}

/** Turns a path from the top of the working tree into one from the checkout's directory. */
export function fromDirectory({ prefix }: Checkout, name: string): string {
  return posix.relative(`/${prefix}`, `/${name}`);
}
