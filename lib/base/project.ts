import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { loadConfig } from './config.ts';
import type { Config } from './config-schema.ts';
import { UsageError } from './errors.ts';
import type { FileReader } from './files.ts';

/** The folder that holds `.task`, `.plan`, `.feature` and `.lemnos`: a repository, or a package inside one. */
export interface Project {
  root: string;
  config: Config;
  /** Reads the project's own agents, when they are not to be taken as they are on disk. */
  read?: FileReader;
}

/** Holds a project's runs. git ignores it, so `git clean -x` deletes it. */
export const RUNS_FOLDER = join('.lemnos', 'runs');

/** Where a detected CMake check builds. git ignores it. */
export const CMAKE_BUILD = '.lemnos/build';

/** Where a project's tickets may be. The first is the default. */
export const KNOWN_STORES = ['.opencode/tasks', '.harness/tasks'] as const;

const MARKERS = ['.lemnos', '.task', '.feature', '.issue'];

export function openProject(directory: string): Project {
  const root = findRoot(directory);
  return { root, config: loadConfig(root) };
}

/** The nearest folder in the repository that Lemnos has worked in, or else `directory` itself. */
export function findRoot(directory: string): string {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError('no-directory', `${directory} is not a folder. Give --dir the path of your project.`);
  }
  const start = realpathSync(directory);
  const folders = ancestors(start);
  const repositoryTop = folders.findIndex((folder) => existsSync(join(folder, '.git')));
  const isMarked = (folder: string) => MARKERS.some((marker) => existsSync(join(folder, marker)));
  return folders.slice(0, repositoryTop + 1).find(isMarked) ?? start;
}

/** The top of the working tree that holds `folder`, and its git folder. Read from git's files, without starting git. */
export function findWorkingTree(folder: string): { top: string; gitDir: string } | undefined {
  const top = ancestors(folder).find((candidate) => existsSync(join(candidate, '.git')));
  if (!top) return undefined;
  const dotGit = join(top, '.git');
  if (statSync(dotGit).isDirectory()) return { top, gitDir: dotGit };
  const gitDir = resolve(top, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
  return existsSync(gitDir) ? { top, gitDir } : undefined;
}

/** `folder`, its parent, and so on up to the root of the file system. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}
