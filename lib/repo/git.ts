import { LemnosError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { type GitOptions, subcommandOf, tryGit } from './git-process.ts';

export { type GitOptions, tryGit };

/** Lemnos commits on no other branch. */
export const OWN_BRANCHES = 'lemnos/';

/** Runs git and returns what it printed. Throws when git fails. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(cwd, args, options);
  if (!ok) throw gitFailure(cwd, args, stderr);
  return stdout;
}

export function gitFailure(cwd: string, args: string[], stderr: string): LemnosError {
  return new LemnosError('git-failed', `git ${subcommandOf(args)} failed in ${cwd}: ${oneLine(stderr)}`);
}

/** The entries that git prints with `-z`. */
export function nulSeparated(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

/** The object that a name stands for, if it exists. */
export async function revision(cwd: string, name: string): Promise<string | undefined> {
  return (await tryGit(cwd, ['rev-parse', '--quiet', '--verify', '--end-of-options', name])).stdout || undefined;
}

/** Whether git still has the tree. It collects a snapshot that no ref holds. */
export async function hasTree(cwd: string, tree: string): Promise<boolean> {
  return (await revision(cwd, `${tree}^{tree}`)) !== undefined;
}

export interface Checkout {
  /** The folder that Lemnos works in. */
  directory: string;
  /** The top of the working tree. */
  top: string;
  /** From `top` to `directory`: empty, or ending in a slash. */
  prefix: string;
  gitDir: string;
  /** The git folder that all worktrees of the repository share. */
  commonDir: string;
}

const OLDEST_GIT = '2.34';

export async function requireRecentGit(directory: string): Promise<void> {
  const [version = ''] = /\d[\d.]*/.exec(await git(directory, ['--version'])) ?? [];
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0) throw tooOld();
}

function tooOld(): UsageError {
  return new UsageError('old-git', `Lemnos needs git ${OLDEST_GIT} or later. Upgrade git.`);
}

export async function openCheckout(directory: string): Promise<Checkout> {
  const query = ['--path-format=absolute', '--show-toplevel', '--show-prefix', '--git-dir', '--git-common-dir'];
  const { ok, stdout, stderr } = await tryGit(directory, ['rev-parse', ...query]);
  if (!ok) {
    const cause = oneLine(stderr).replace(/^fatal: /, '');
    const remedy = /not a git repository/.test(cause) ? `Run \`git init\` in ${directory}` : 'Get `git status` to work';
    throw new UsageError('no-repository', `Lemnos reviews changes with git, which says: ${cause}. ${remedy}.`);
  }
  if (stdout.startsWith('--')) throw tooOld();
  const [top = '', prefix = '', gitDir = '', commonDir = ''] = stdout.split('\n');
  return { directory, top, prefix, gitDir, commonDir };
}
