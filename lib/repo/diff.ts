import { posix } from 'node:path';
import { type Checkout, git } from './git.ts';

export const MAX_PATCH_CHARS = 200_000;
const LOCKFILE = /^diff --git .*\/(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|[\w.-]+\.lock)$/;

export interface TreeRange {
  from: string;
  to: string;
  /** Folders that are no part of the work, relative to the checkout's directory. */
  ignoring: string[];
}

/** Relative to the checkout's directory. */
export async function changedFiles(checkout: Checkout, range: TreeRange): Promise<string[]> {
  const names = await diffTree(checkout, range, ['--name-only', '-z']);
  return names.split('\0').flatMap((name) => (name ? posix.relative(`/${checkout.prefix}`, `/${name}`) : []));
}

/** A unified diff for a reviewer. Lockfiles, and the largest files past the size limit, are named but not shown. */
export async function reviewablePatch(checkout: Checkout, range: TreeRange): Promise<string> {
  const patch = await diffTree(checkout, range, ['--patch', '--find-renames']);
  const files = patch.split(/^(?=diff --git )/m).map((text) => ({ text, header: text.split('\n', 1)[0] ?? '' }));
  let room = MAX_PATCH_CHARS;
  for (const file of files.toSorted((a, b) => a.text.length - b.text.length)) {
    if (!LOCKFILE.test(file.header) && file.text.length <= room) room -= file.text.length;
    else file.text = `${file.header}\n[${file.text.length} characters not shown. Read the file where it matters.]\n`;
  }
  return files.map(({ text }) => text).join('');
}

// Plumbing, so that the user's diff settings cannot change what a reviewer sees.
function diffTree({ directory }: Checkout, { from, to, ignoring }: TreeRange, format: string[]): Promise<string> {
  const paths = [':/', ...ignoring.map((folder) => `:(exclude,literal)${folder}`)];
  return git(directory, ['diff-tree', '-r', ...format, from, to, '--', ...paths]);
}
