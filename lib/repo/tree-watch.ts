import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { git, nulSeparated } from './git.ts';

interface Uncommitted {
  /** Undefined before the first commit. */
  head: string | undefined;
  /** Each file that differs from HEAD or is new, with its stamp. */
  stamps: Map<string, string>;
}

/**
 * Returns a function that lists the files which have changed since this call, from the top of the working tree.
 * Unlike a snapshot, it reads no file and stores nothing in git. Files that git ignores are not seen.
 */
export async function watchTree(top: string): Promise<() => Promise<string[]>> {
  const before = await uncommitted(top);
  return async () => {
    const after = await uncommitted(top);
    const committed =
      before.head && after.head && before.head !== after.head
        ? nulSeparated(await git(top, ['diff-tree', '-r', '--name-only', '-z', before.head, after.head]))
        : [];
    const candidates = new Set([...before.stamps.keys(), ...after.stamps.keys(), ...committed]);
    // Staging or committing a file does not change it.
    return [...candidates].filter((path) => before.stamps.get(path) !== stampOf(top, path)).sort();
  };
}

async function uncommitted(top: string): Promise<Uncommitted> {
  const options = ['--porcelain=2', '--branch', '--no-ahead-behind', '--untracked-files=all', '--no-renames', '-z'];
  const entries = nulSeparated(await git(top, ['status', ...options]));
  const paths = entries.flatMap((entry) => /^(?:1(?: \S+){7}|u(?: \S+){9}|\?) (.+)/s.exec(entry)?.[1] ?? []);
  return {
    head: entries.flatMap((entry) => /^# branch\.oid (\w+)$/.exec(entry)?.[1] ?? [])[0],
    stamps: new Map(paths.map((path) => [path, stampOf(top, path)])),
  };
}

function stampOf(top: string, path: string): string {
  try {
    const { size, mtimeMs, ctimeMs } = lstatSync(join(top, path));
    return `${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return 'missing';
  }
}
