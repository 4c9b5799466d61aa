// Reads the changes between two git trees as the bytes that a checkout would hold, filters and line endings applied.

import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import { withTempFolder } from '../../base/files.ts';
import { fromDirectory, type TreeRange } from '../../repo/diff.ts';
import { type Checkout, git, nulSeparated, tryGit } from '../../repo/git.ts';
import { withIndexCopy } from '../../repo/snapshot.ts';
import { type Edit, editsIn } from '../../repo/tree-edits.ts';
import { type Change, readVersion } from './versions.ts';

const MAX_FILE_MB = 20;
const SUBMODULE = '160000';

export interface TreeChanges {
  changes: Change[];
  /** A sentence on each change that cannot be taken back. */
  notes: string[];
}

export async function treeChanges(
  checkout: Checkout,
  range: TreeRange,
  wanted: (edit: Edit) => boolean,
): Promise<TreeChanges> {
  const [all, backward] = await Promise.all([
    editsIn(checkout, range),
    editsIn(checkout, { ...range, from: range.to, to: range.from }),
  ]);
  const edits = all.filter(wanted);
  if (edits.length === 0) return { changes: [], notes: [] };
  return withTempFolder('changes', async (folder) => {
    const sides = { before: join(folder, 'before'), after: join(folder, 'after') };
    await Promise.all([exportFiles(checkout, backward, sides.before), exportFiles(checkout, edits, sides.after)]);
    const entriesBefore = new Map(backward.map(({ path, entry }) => [path, entry]));
    const ignored = await ignoredBefore(checkout, range.from, edits, join(folder, 'rules'));
    const result: TreeChanges = { changes: [], notes: [] };
    for (const { path: name, entry } of edits) {
      const entries = [entriesBefore.get(name) ?? '', entry];
      const [before, after] = [sides.before, sides.after].map((side, index) =>
        isDeleted(entries[index] ?? '') ? undefined : join(side, name),
      );
      const obstacle =
        (entries.some((each) => each.startsWith(SUBMODULE)) && 'it is a repository of its own') ||
        (ignored.has(name) && 'git ignored it before the run, so it may have been there already') ||
        ([before, after].some(isTooLarge) && `it is over ${MAX_FILE_MB} MB`);
      const path = fromDirectory(checkout, name);
      if (obstacle) result.notes.push(`${path} is left as it is, because ${obstacle}.`);
      else
        result.changes.push({
          path,
          before: before ? readVersion(before) : null,
          after: after ? readVersion(after) : null,
        });
    }
    return result;
  });
}

function isDeleted(entry: string): boolean {
  return entry.startsWith('000000');
}

function isTooLarge(file: string | undefined): boolean {
  return file !== undefined && lstatSync(file).size > MAX_FILE_MB * 2 ** 20;
}

function exportFiles({ top }: Checkout, edits: Pick<Edit, 'path' | 'entry'>[], folder: string): Promise<void> {
  return withIndexCopy(undefined, async (env) => {
    const input = edits.flatMap(({ entry, path }) => (isDeleted(entry) ? [] : `${entry}\t${path}\0`)).join('');
    if (!input) return;
    await git(top, ['update-index', '-z', '--index-info'], { env, input });
    await git(top, ['checkout-index', '--all', `--prefix=${folder}/`], { env });
  });
}

/** The new files that may only look new, because an edit to a .gitignore brought them into git's view. */
async function ignoredBefore(checkout: Checkout, tree: string, edits: Edit[], folder: string): Promise<Set<string>> {
  const isRules = ({ path }: { path: string }) => posix.basename(path) === '.gitignore';
  if (!edits.some((edit) => isRules(edit) && !edit.isNew)) return new Set();
  const rules = nulSeparated(await git(checkout.top, ['ls-tree', '-r', '-z', tree]))
    .map((line) => ({ entry: line.slice(0, line.indexOf('\t')), path: line.slice(line.indexOf('\t') + 1) }))
    .filter(isRules);
  await exportFiles(checkout, rules, folder);
  const { stdout } = await tryGit(folder, ['check-ignore', '--no-index', '--stdin', '-z'], {
    env: { GIT_DIR: checkout.gitDir, GIT_WORK_TREE: folder },
    input: edits.flatMap(({ path, isNew }) => (isNew ? `./${path}\0` : [])).join(''),
  });
  return new Set(nulSeparated(stdout).map((path) => path.slice('./'.length)));
}
