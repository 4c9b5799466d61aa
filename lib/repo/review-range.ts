import { resolve } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { type Checkout, git, revision, tryGit } from './git.ts';
import { readIndex, snapshot, withIndexCopy } from './snapshot.ts';

export type ReviewScope = 'changes' | 'staged' | 'branch';

const USUAL_BASES = ['main', 'master', 'origin/HEAD'];

/** The two trees that a review compares. `base` is where a branch forked from. */
export async function reviewRange(
  checkout: Checkout,
  scope: ReviewScope,
  base?: string,
): Promise<{ from: string; to: string }> {
  const { top } = checkout;
  const head = (await revision(top, 'HEAD')) ?? (await git(top, ['mktree']));
  if (scope === 'branch') return { from: await forkPoint(top, base), to: head };
  if (scope === 'changes') return { from: head, to: await snapshot(checkout) };
  // In a pre-commit hook, git may name another index.
  const index = await readIndex(checkout, process.env.GIT_INDEX_FILE && resolve(top, process.env.GIT_INDEX_FILE));
  return { from: head, to: await withIndexCopy(index, (env) => git(top, ['write-tree'], { env })) };
}

async function forkPoint(top: string, base: string | undefined): Promise<string> {
  const names = base === undefined ? USUAL_BASES : [base];
  for (const name of names) {
    const commit = await revision(top, `${name}^{commit}`);
    const fork = commit && (await tryGit(top, ['merge-base', commit, 'HEAD'])).stdout;
    if (fork) return fork;
  }
  throw new UsageError('no-base', `This branch shares no commit with ${names.join(' or ')}. Name its base branch.`);
}
