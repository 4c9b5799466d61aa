import type { TreeRange } from './diff.ts';
import { type Checkout, git, nulSeparated, tryGit } from './git.ts';
import { withIndexCopy } from './snapshot.ts';

/** A file that differs between two trees. */
export interface Edit {
  /** The path from the top of the working tree. */
  path: string;
  isNew: boolean;
  /** The mode and the object after the edit, as `git update-index` takes them. Both are zeros for a deleted file. */
  entry: string;
}

export async function editsIn({ directory }: Checkout, { from, to, ignoring }: TreeRange): Promise<Edit[]> {
  if (from === to) return [];
  const paths = [':/', ...ignoring.map((folder) => `:(exclude,literal)${folder}`)];
  const fields = nulSeparated(await git(directory, ['diff-tree', '-r', '--raw', '-z', from, to, '--', ...paths]));
  return fields.flatMap((field, index) => {
    if (index % 2) return [];
    const [, mode, , object, status] = field.split(' ');
    return { path: fields[index + 1] ?? '', isNew: status === 'A', entry: `${mode} ${object}` };
  });
}

/**
 * Returns `base` with `edits`, which were made from `range.from` to `range.to`, so that a diff from the result leaves
 * them out. An edit to lines that differ between `base` and `range.from` cannot be told apart, and stays in that diff.
 */
export async function withEdits(checkout: Checkout, base: string, range: TreeRange, edits: Edit[]): Promise<string> {
  const { top } = checkout;
  const differing = async (to: string) =>
    new Set((await editsIn(checkout, { ...range, from: base, to })).map(({ path }) => path));
  const [before, after] = await Promise.all([differing(range.from), differing(range.to)]);
  return withIndexCopy(undefined, async (env) => {
    await git(top, ['read-tree', base], { env });
    const whole = edits.filter(({ path }) => !before.has(path)).map(({ entry, path }) => `${entry}\t${path}\0`);
    await git(top, ['update-index', '--replace', '-z', '--index-info'], { env, input: whole.join('') });
    for (const { path } of edits.filter(({ path }) => before.has(path) && after.has(path))) {
      const patch = await git(top, [
        '--literal-pathspecs',
        'diff-tree',
        '-r',
        '--patch',
        range.from,
        range.to,
        '--',
        path,
      ]);
      await tryGit(top, ['apply', '--cached', '--whitespace=nowarn'], { env, input: `${patch}\n` });
    }
    return git(top, ['write-tree'], { env });
  });
}

/** Makes the files, which hold `range.from`, hold `range.to`. The index and the ignored paths are left alone. */
export async function checkOutTree(checkout: Checkout, range: TreeRange): Promise<void> {
  const edits = await editsIn(checkout, range);
  await withIndexCopy(undefined, async (env) => {
    const { top } = checkout;
    await git(top, ['read-tree', range.from], { env });
    const input = edits.map(({ entry, path }) => `${entry}\t${path}\0`).join('');
    await git(top, ['update-index', '--replace', '-z', '--index-info'], { env, input });
    const target = await git(top, ['write-tree'], { env });
    await git(top, ['read-tree', range.from], { env });
    await tryGit(top, ['update-index', '-q', '--refresh'], { env });
    // This refuses to overwrite a file that has changed since `range.from`.
    await git(top, ['read-tree', '-m', '-u', range.from, target], { env });
  });
}
