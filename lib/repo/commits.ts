import { type Checkout, git, gitFailure, nulSeparated, tryGit } from './git.ts';

/** A resolution that git remembers from elsewhere has had no review here. */
const NO_RERERE = 'rerere.enabled=false';

const FALLBACK = { NAME: 'Lemnos', EMAIL: 'lemnos@localhost' };

/** The environment that lets git commit: none where the user has an identity, and Lemnos's own where they have not. */
export async function commitIdentity({ top }: Checkout): Promise<Record<string, string>> {
  if ((await tryGit(top, ['var', 'GIT_COMMITTER_IDENT'])).ok) return {};
  const entries = ['AUTHOR', 'COMMITTER'].flatMap((who) =>
    Object.entries(FALLBACK).map(([key, value]) => [`GIT_${who}_${key}`, value]),
  );
  return Object.fromEntries(entries);
}

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  identity: Record<string, string>;
}

/** Makes a commit that no branch points at yet. No hook runs and nothing is signed, since nobody is there to answer. */
export function createCommit(cwd: string, { tree, parents, message, identity }: NewCommit): Promise<string> {
  return git(cwd, ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], {
    env: identity,
    input: `${message}\n`,
  });
}

export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(cwd, ['merge-base', '--is-ancestor', ancestor, descendant])).ok;
}

/** These overrule whatever the user has configured for merges of their own. */
const MERGE_FLAGS = ['--quiet', '--no-rerere-autoupdate', '--no-verify-signatures', '--no-autostash'];
const COMMIT_FLAGS = ['--no-gpg-sign', '--no-edit', '--message=Merge'];

/** Merges `commit` into the index and the files, commits nothing, and returns the files that conflict. */
export function mergeWithoutCommit(top: string, commit: string, identity: Record<string, string>): Promise<string[]> {
  return conflictsOf(top, ['merge', '--squash', '--ff', ...MERGE_FLAGS, commit], identity);
}

/** Merges `commit` into HEAD. If files conflict it returns them, and `commitMerge` ends the merge once they are resolved. */
export function mergeAndCommit(top: string, commit: string, identity: Record<string, string>): Promise<string[]> {
  return conflictsOf(top, ['merge', '--no-ff', '--commit', ...MERGE_FLAGS, ...COMMIT_FLAGS, commit], identity);
}

export async function commitMerge(top: string, identity: Record<string, string>): Promise<void> {
  await git(top, ['commit', '--quiet', ...COMMIT_FLAGS], { env: identity, settings: [NO_RERERE] });
}

/** Like `mergeWithoutCommit`, but takes only the change that `commit` made to its parent. */
export function pickWithoutCommit(top: string, commit: string, identity: Record<string, string>): Promise<string[]> {
  return conflictsOf(top, ['cherry-pick', '--no-commit', '--no-rerere-autoupdate', commit], identity);
}

async function conflictsOf(top: string, args: string[], identity: Record<string, string>): Promise<string[]> {
  const merge = await tryGit(top, args, { env: identity, settings: [NO_RERERE] });
  if (merge.ok) return [];
  const conflicts = nulSeparated(await git(top, ['diff', '--name-only', '--diff-filter=U', '-z']));
  if (conflicts.length === 0) throw gitFailure(top, args, merge.stderr);
  return conflicts;
}
