import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../base/files.ts';
import { ancestors } from '../../base/project.ts';

/** A command that a project offers as a check. */
export interface Candidate {
  command: string;
  /** Why the command is not run. */
  leftOut?: string;
}

/** A language or build system. */
export interface Ecosystem {
  /** The files that mark a folder as one of its projects. */
  manifest: RegExp;
  detect(folder: string): Candidate[];
  /** Whether the checks of `folder` stand for its subfolders too. By default they do when they include tests. */
  coversSubfolders?(folder: string): boolean;
}

/** The text of those of the files that exist. */
export function read(folder: string, ...files: string[]): string {
  return files
    .map((file) => join(folder, file))
    .flatMap((path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? readText(path) : []))
    .join('\n');
}

export function has(folder: string, ...files: string[]): boolean {
  return files.some((file) => existsSync(join(folder, file)));
}

/** The folder and those above it, as far as the top of its repository. */
export function upToRepository(folder: string): string[] {
  const folders = [...ancestors(folder)];
  return folders.slice(0, folders.findIndex((each) => has(each, '.git')) + 1 || 1);
}
