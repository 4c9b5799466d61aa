import { existsSync, lstatSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Relocation } from './dependencies.ts';

const MAX_COPIED_BYTES = 1024 ** 3;
const CACHE =
  /^(?:\.git|\.lemnos|__pycache__|\.\w*_?cache|\.[tn]ox|\.nyc_output|coverage|\.DS_Store)$|\.(?:tsbuildinfo|log)$/;
/** A copy of a CMake build folder would still build the user's source. The others are too large to be worth copying. */
const BUILD_MARKERS = ['CMakeCache.txt', 'CACHEDIR.TAG'];
const VENDORED = /(?:^|\/)(?:vendor|\.yarn|\.bundle)\/|\.egg-info\/$/;

/** What the user's tree holds outside of git, by how safely a copy can use it. */
export interface IgnoredFiles {
  /** Installed packages. */
  dependencies: string[];
  /** Single files, such as `.env` or a generated `_version.py`, and vendored packages. */
  files: string[];
  /** Other folders, such as `dist/`, which may hold the new source in built form. */
  folders: string[];
}

export function sortIgnored(top: string, paths: string[]): IgnoredFiles {
  const sorted: IgnoredFiles = { dependencies: [], files: [], folders: [] };
  for (const path of paths) {
    const isInstalled = basename(path) === 'node_modules' || existsSync(join(top, path, 'pyvenv.cfg'));
    if (isInstalled && existsSync(join(top, path))) sorted.dependencies.push(path);
    else if (!isDisposable(join(top, path))) sorted[isOutputFolder(path) ? 'folders' : 'files'].push(path);
  }
  return sorted;
}

export function isOutputFolder(path: string): boolean {
  return path.endsWith('/') && !VENDORED.test(path);
}

/** The copies keep their times, so that a build tool takes them for older than the source. */
export async function copyPaths(paths: string[], { from, to }: Relocation, signal: AbortSignal): Promise<void> {
  let room = MAX_COPIED_BYTES;
  const filter = (source: string) => {
    signal.throwIfAborted();
    const entry = lstatSync(source, { throwIfNoEntry: false });
    if (!entry || entry.isSocket() || entry.isFIFO() || entry.size > room || isDisposable(source)) return false;
    room -= entry.size;
    return true;
  };
  const options = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, filter };
  for (const path of paths) await cp(join(from, path), join(to, path), options);
}

function isDisposable(path: string): boolean {
  return CACHE.test(basename(path)) || BUILD_MARKERS.some((marker) => existsSync(join(path, marker)));
}
