import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_TEXT_BYTES } from '../../base/files.ts';
import { git, nulSeparated, openCheckout } from '../../repo/git.ts';

/**
 * The files under `folder` that git tracks or would track, relative to it. Links are left out, as they may lead
 * anywhere.
 */
export async function projectFiles(folder: string): Promise<string[]> {
  await openCheckout(folder);
  const listed = nulSeparated(await git(folder, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  return [...new Set(listed)]
    .filter((file) => lstatSync(join(folder, file), { throwIfNoEntry: false })?.isFile())
    .sort();
}

/** A file's text, or an empty string for a binary or huge file, which is not source code. */
export function sourceText(folder: string, file: string): string {
  const path = join(folder, file);
  const text = lstatSync(path).size > MAX_TEXT_BYTES ? '' : readFileSync(path, 'utf8');
  return text.includes('\0') ? '' : text;
}

/** The file's folder, cut to `depth` levels; `.` at the top. */
export function folderAt(depth: number, file: string): string {
  return file.split('/').slice(0, -1).slice(0, depth).join('/') || '.';
}

export function isManifest(file: string): boolean {
  return /(?:^|\/)(?:package\.json|pyproject\.toml|requirements[\w-]*\.txt|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|[^/]+\.csproj|CMakeLists\.txt|vcpkg\.json|conanfile\.(?:txt|py))$/.test(
    file,
  );
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key))?.push(item);
  }
  return [...groups];
}
