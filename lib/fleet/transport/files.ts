import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isUnder, listFolder } from '../../base/files.ts';
import type { Project } from '../../base/project.ts';
import type { JobSpec } from '../executors/executor.ts';
import { isSetting } from '../job/uncommitted.ts';

/** File contents as Latin-1, one character for each byte, by path from the project's root. */
export type Files = Record<string, string>;

/** Whether a file may be sent to workers. Of the settings, only Markdown is: the others may hold keys. */
export function isSentToWorkers(path: string): boolean {
  return !isSetting(path) || path.endsWith('.md');
}

/** The documents and settings that travel with a job. */
export function documentsIn({ root, config }: Project, { bring }: JobSpec): Files {
  return readFiles(root, bring.filter(isSentToWorkers), config.fleet.copy);
}

/** The files at and under `paths`, without those at and under `except`. */
export function readFiles(root: string, paths: string[], except: string[] = []): Files {
  const read = (path: string): [string, string][] => {
    const file = join(root, path);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats || isUnder(except, path)) return [];
    if (stats.isDirectory()) return listFolder(file).flatMap((name) => read(posix.join(path, name)));
    return stats.isFile() ? [[path, readFileSync(file, 'latin1')]] : [];
  };
  return Object.fromEntries(paths.flatMap(read));
}

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, 'latin1');
  }
}
