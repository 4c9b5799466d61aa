import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve, sep } from 'node:path';

export type PathAccess = 'write' | 'read' | 'none';

/** The access to a real path, and to all that is under it. */
export interface PathRule {
  path: string;
  access: PathAccess;
}

const MAX_LINKS = 40;

/** The nearest rule decides, and the later of two for one path. What no rule covers can be read. */
export function accessTo(rules: PathRule[], path: string): PathAccess {
  return outermostFirst(rules).findLast((rule) => isInside(path, rule.path))?.access ?? 'read';
}

export function outermostFirst(rules: PathRule[]): PathRule[] {
  return rules.toSorted((a, b) => a.path.length - b.path.length);
}

/** Whether `path` is `folder`, or lies under it. */
export function isInside(path: string, folder: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

/** Where a path leads from `folder`, through `~` and through links, even if nothing is there yet. */
export function realPath(path: string, folder: string, links = 0): string {
  const absolute = resolve(
    folder,
    path.replace(/^~(?=$|\/)/, () => homedir()),
  );
  if (existsSync(absolute)) return realpathSync(absolute);
  const parent = realPath(dirname(absolute), folder, links);
  const isLink = existsSync(join(parent, sep)) && lstatSync(absolute, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink && links < MAX_LINKS
    ? realPath(readlinkSync(absolute), parent, links + 1)
    : join(parent, basename(absolute));
}

/** The file that a command's first word names when it is started in `cwd`. Without one, no project's files count. */
export function findProgram(name: string, cwd: string = sep): string | undefined {
  const folders = name.includes(sep) ? [''] : (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name)).find((path) => existsSync(path));
}
