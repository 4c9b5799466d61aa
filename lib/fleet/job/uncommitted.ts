import { posix } from 'node:path';
import { nulSeparated, tryGit } from '../../repo/git.ts';
import { bookkeepingFolders } from '../../workflows/bookkeeping.ts';
import type { Repository } from '../repository.ts';

const SETTINGS = ['opencode.json', 'opencode.jsonc', '.opencode', '.lemnos', 'AGENTS.md', '.claude', 'CLAUDE.md'];
const NOT_SETTINGS = [
  '.opencode/node_modules',
  '.opencode/plugins/lemnos',
  '.claude/worktrees',
  '.lemnos/runs',
  '.lemnos/build',
  '.lemnos/graphics',
  '.lemnos/stop',
];

/** For a path from the project's root, which may lead up to the top of its repository. */
export function isSetting(path: string): boolean {
  return SETTINGS.includes(path.split('/').find((part) => part !== '..') ?? '');
}

/** Those of `paths` that a fresh worktree would lack, or have an older version of. */
export async function uncommittedFiles(
  { project }: Repository,
  paths: string[],
  except: string[] = [],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const spec = ['--', ...paths, ...[...except, ...bookkeepingFolders(project)].map((path) => `:(exclude)${path}`)];
  const lists = await Promise.all([
    tryGit(project.root, ['ls-files', '--others', '--modified', '-z', ...spec]),
    tryGit(project.root, ['diff-index', '--cached', '--name-only', '--relative', '-z', 'HEAD', ...spec]),
  ]);
  return [...new Set(lists.flatMap(({ stdout }) => nulSeparated(stdout)))];
}

/** The settings of the agents and Lemnos that are not committed, in the project and at the top of its repository. */
export function uncommittedSettings(repository: Repository): Promise<string[]> {
  const top = posix.relative(`/${repository.checkout.prefix}`, '/');
  const everywhere = (paths: string[]) => [...new Set(paths.flatMap((path) => [path, posix.join(top, path)]))];
  return uncommittedFiles(repository, everywhere(SETTINGS), everywhere(NOT_SETTINGS));
}
