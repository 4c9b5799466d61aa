import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { withTempFolder } from '../base/files.ts';
import { rawDiff, type TreeRange } from './diff.ts';
import { type Checkout, git, tryGit } from './git.ts';
import { withIndexCopy } from './snapshot.ts';

/** A file that differs between two trees. */
export interface Edit {
  /** The path from the top of the working tree. */
  path: string;
  isNew: boolean;
  /** The mode and the object after the edit, as `git update-index` takes them. Both are zeros for a deleted file. */
  entry: string;
}

export async function editsIn(checkout: Checkout, range: TreeRange): Promise<Edit[]> {
  return (await rawDiff(checkout, range)).map(({ path, change }) => {
    const [, mode, , object, status] = change.split(' ');
    return { path, isNew: status === 'A', entry: `${mode} ${object}` };
  });
}

/**
 * Returns `base` with `edits`, which were made from `range.from` to `range.to`, so that a diff from the result leaves
 * them out. An edit to lines that differ between `base` and `range.from` cannot be told apart, and stays in that diff.
 */
export async function withEdits(checkout: Checkout, base: string, range: TreeRange, edits: Edit[]): Promise<string> {
  const differing = async (to: string) =>
    new Set((await editsIn(checkout, { ...range, from: base, to })).map(({ path }) => path));
  const [before, after] = await Promise.all([differing(range.from), differing(range.to)]);
  const shared = edits.filter(({ path }) => before.has(path) && after.has(path));
  const merged = await mergeFiles(checkout, [base, range.from, range.to], shared);
  return withEntries(checkout, base, [...edits.filter(({ path }) => !before.has(path)), ...merged]);
}

/** The tree at the end of the range, with its ignored paths as they were at the start. */
export async function treeAfter(checkout: Checkout, range: TreeRange): Promise<string> {
  return withEntries(checkout, range.from, await editsIn(checkout, range));
}

function withEntries({ top }: Checkout, tree: string, edits: Edit[]): Promise<string> {
  return withIndexCopy(undefined, async (env) => {
    await git(top, ['read-tree', tree], { env });
    const input = edits.map(({ entry, path }) => `${entry}\t${path}\0`).join('');
    await git(top, ['update-index', '--replace', '-z', '--index-info'], { env, input });
    return git(top, ['write-tree'], { env });
  });
}

/** Merges each file three ways, and keeps `ours` where lines conflict. Files that are not text in all three are left out. */
async function mergeFiles(
  { top }: Checkout,
  trees: [ours: string, ancestor: string, theirs: string],
  edits: Edit[],
): Promise<Edit[]> {
  if (edits.length === 0) return [];
  return withTempFolder('merge', async (folder) => {
    const input = edits.map(({ path }) => `${path}\0`).join('');
    for (const [side, tree] of trees.entries()) {
      await withIndexCopy(undefined, async (env) => {
        await git(top, ['read-tree', tree], { env });
        await tryGit(top, ['checkout-index', '--quiet', `--prefix=${folder}/${side}/`, '-z', '--stdin'], {
          env,
          input,
        });
      });
    }
    const merged = [];
    for (const edit of edits) {
      const sides = trees.map((_, side) => join(folder, String(side), edit.path));
      const areFiles = sides.every((file) => lstatSync(file, { throwIfNoEntry: false })?.isFile());
      if (!areFiles || !(await tryGit(top, ['merge-file', '--quiet', '--ours', ...sides])).ok) continue;
      const object = await git(top, ['hash-object', '-w', `--path=${edit.path}`, ...sides.slice(0, 1)]);
      merged.push({ ...edit, entry: edit.entry.replace(/\w+$/, object) });
    }
    return merged;
  });
}

/** Makes the files, which hold `range.from`, hold `range.to`. The index and the ignored paths are left alone. */
export async function checkOutTree(checkout: Checkout, range: TreeRange): Promise<void> {
  const { top } = checkout;
  const target = await treeAfter(checkout, range);
  await withIndexCopy(undefined, async (env) => {
    await git(top, ['read-tree', range.from], { env });
    await tryGit(top, ['update-index', '-q', '--refresh'], { env });
    // This refuses to overwrite a file that has changed since `range.from`.
    await git(top, ['read-tree', '-m', '-u', range.from, target], { env });
  });
}
