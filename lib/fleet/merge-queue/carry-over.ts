// Copies commits onto another history.
import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { listed } from '../../base/text.ts';
import { createCommit, pickWithoutCommit } from '../../repo/commits.ts';
import { git } from '../../repo/git.ts';
import { addWorktree, removeWorktree } from '../../repo/worktrees.ts';
import { INTEGRATION_BRANCH, type Repository } from '../repository.ts';
import { trailerIn } from './commit-message.ts';
import { type Commit, nameOf } from './integration.ts';

const LOCK_WAIT_MS = 30 * 60_000;

/** Applies the change that `commit` made to `onto`. Files that conflict stay as `onto` has them. */
type Picker = (commit: string, onto: string) => Promise<{ tree: string; conflicts: string[] }>;

/** Copies `commits` onto `head`, and moves no branch. Returns the last copy, and the copy of each commit. */
export async function carryOver(
  repository: Repository,
  commits: Commit[],
  head: string,
): Promise<{ tip: string; copies: Map<string, string> }> {
  return withPicker(repository, async (pick) => {
    const copies = new Map<string, string>();
    let [tip, tipTree] = [head, await git(repository.checkout.top, ['rev-parse', `${head}^{tree}`])];
    for (const each of commits) {
      const { tree, conflicts } = await pick(each.commit, tip);
      if (conflicts.length) throw conflictOf(each, conflicts);
      if (tree === tipTree) continue;
      [tip, tipTree] = [await copyCommit(repository, each, tree, tip), tree];
      copies.set(each.commit, tip);
    }
    return { tip, copies };
  });
}

/** A commit with the message, the author and the date of the original. */
export async function copyCommit(
  { checkout: { top }, identity }: Repository,
  { commit, message }: Pick<Commit, 'commit' | 'message'>,
  tree: string,
  parent: string,
): Promise<string> {
  const author = await git(top, ['log', '-1', '--no-show-signature', '--format=%an%n%ae%n%aI', commit, '--']);
  const [name = '', email = '', date = ''] = author.split('\n');
  return createCommit(top, {
    tree,
    parents: [parent],
    message: message.trimEnd(),
    identity: { ...identity, GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date },
  });
}

/** git 2.34 merges only in a worktree. This one needs no set-up, since nothing runs in it. */
export function withPicker<T>(
  { checkout, identity, worktrees }: Repository,
  work: (pick: Picker) => Promise<T>,
): Promise<T> {
  const path = join(worktrees, '.carry-over');
  const pick: Picker = async (commit, onto) => {
    await git(path, ['reset', '--quiet', '--hard', onto]);
    const conflicts = await pickWithoutCommit(path, commit, identity);
    if (conflicts.length) await git(path, ['--literal-pathspecs', 'reset', '--quiet', onto, '--', ...conflicts]);
    const tree = await git(path, ['write-tree']);
    if (conflicts.length) await git(path, ['clean', '--quiet', '--force', '-d']);
    return { tree, conflicts };
  };
  const inWorktree = async () => {
    await addWorktree(checkout, path, await git(checkout.top, ['rev-parse', 'HEAD']));
    return work(pick).finally(() => removeWorktree(checkout, path));
  };
  return withLock(join(checkout.commonDir, 'lemnos/carry-over.lock'), inWorktree, LOCK_WAIT_MS);
}

function conflictOf(each: Commit, files: string[]): UsageError {
  const id = trailerIn(each.message, 'Ticket');
  const drop = id ? `, or drop it from ${INTEGRATION_BRANCH}` : '';
  return new UsageError(
    'conflict',
    `Your commits and ${nameOf(each)}, which you have not taken, conflict in ${listed(files)}. Nothing was changed. Take it yourself with \`git cherry-pick ${each.commit.slice(0, 12)}\`${drop}.`,
    { shellAdvice: id && `To drop it, use \`lemnos fleet drop ${id}\`.` },
  );
}
