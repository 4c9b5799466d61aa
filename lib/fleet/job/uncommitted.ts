import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { sandboxConfigName } from '../../base/config.ts';
import { UsageError } from '../../base/errors.ts';
import { nulSeparated, tryGit } from '../../repo/git.ts';
import { hiddenAmong } from '../../sandbox/policy.ts';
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

/** The part of `fleet.copy` that a worktree lacks. A tracked file without edits is source, which a job may change. */
export async function copyList(repository: Repository): Promise<string[]> {
  const { root, config } = repository.project;
  const secret = config.sandbox.mode !== 'off' && hiddenAmong(repository.project, config.fleet.copy);
  if (secret) {
    throw new UsageError(
      'bad-config',
      `fleet.copy names ${secret}, which the sandbox hides. Take it out, or add it to sandbox.allowRead in ${sandboxConfigName()}.`,
    );
  }
  const paths = [];
  for (const path of config.fleet.copy.filter((each) => existsSync(join(root, each)))) {
    const tracked = nulSeparated((await tryGit(root, ['ls-files', '-v', '-z', '--', path])).stdout);
    // Any other tag says that the user has told git not to look at their edits.
    const hidden = tracked.filter((entry) => !entry.startsWith('H')).map((entry) => entry.slice(2));
    paths.push(...(tracked.length ? [...hidden, ...(await uncommittedFiles(repository, [path]))] : [path]));
  }
  return paths;
}
