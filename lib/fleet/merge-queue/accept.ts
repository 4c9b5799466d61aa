import { UsageError } from '../../base/errors.ts';
import { oneLine, plural } from '../../base/text.ts';
import { createCommit, isAncestor } from '../../repo/commits.ts';
import { git, nulSeparated, tryGit } from '../../repo/git.ts';
import { INTEGRATION_BRANCH, type Repository } from '../repository.ts';
import { carryOver } from './carry-over.ts';
import { type Checker, firstFailure, openScratch } from './checker.ts';
import { refuseUnfinishedDrop } from './drop.ts';
import { type Commit, nameOf } from './integration.ts';
import { unacceptedWork } from './unaccepted.ts';

const BY_HAND = `Nothing was changed. Merge it yourself with \`git merge ${INTEGRATION_BRANCH}\`.`;

/**
 * Gives the user's branch the work up to `tip` that it has not taken. The result is made and checked elsewhere; their
 * checkout only fast-forwards.
 */
export async function acceptIntegration(
  repository: Repository,
  tip: string,
  signal: AbortSignal,
  workers?: Checker,
): Promise<void> {
  const { top } = repository.checkout;
  const [head, { pending, foreign, isStale }] = await Promise.all([
    git(top, ['rev-parse', 'HEAD']),
    unacceptedWork(repository.checkout, tip),
  ]);
  refuseUnfinishedDrop(repository.project, pending);
  if (foreign[0]) {
    throw new UsageError(
      'other-branch',
      `${INTEGRATION_BRANCH} rests on ${plural(foreign.length, 'commit')} of yours that this branch lacks, such as ${nameOf(foreign[0])}. Switch to the branch where the fleet started, or merge it yourself with \`git merge ${INTEGRATION_BRANCH}\`.`,
    );
  }
  const merged = async () =>
    (await isAncestor(top, head, tip)) ? tip : mergeElsewhere(repository, head, tip, signal, workers);
  const target = await (isStale ? copyElsewhere(repository, head, pending, signal, workers) : merged());

  const [incoming, status] = await Promise.all([
    git(top, ['diff-tree', '-r', '--name-only', '-z', head, target]),
    git(top, ['status', '--porcelain', '--no-renames', '--untracked-files=all', '-z']),
  ]);
  const dirty = new Set(nulSeparated(status).map((entry) => entry.slice(3)));
  const touched = nulSeparated(incoming).filter((file) => dirty.has(file));
  if (touched.length) {
    throw new UsageError(
      'uncommitted-edits',
      `Accepting would touch your uncommitted edits in ${touched.join(', ')}. Commit or stash them first.`,
    );
  }
  const flags = ['--ff-only', '--quiet', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures'];
  try {
    const { ok, stderr } = await tryGit(top, ['merge', ...flags, target], { env: repository.identity, asUser: true });
    if (!ok) throw new UsageError('not-merged', `Nothing was changed, because git says: ${oneLine(stderr)}`);
  } catch (error) {
    // The user's post-merge hook runs after the branch has moved, so a merge that is cut short there is complete.
    if ((await git(top, ['rev-parse', 'HEAD'])) !== target) throw error;
  }
}

/** Copies the commits onto the user's, since a merge would also bring back what they have changed or removed. */
async function copyElsewhere(
  repository: Repository,
  head: string,
  commits: Commit[],
  signal: AbortSignal,
  workers: Checker | undefined,
): Promise<string> {
  const { tip } = await carryOver(repository, commits, head);
  if (tip === head) return head;
  const { scratch, checker } = await openScratch(repository, head, signal, workers);
  try {
    const failure = await firstFailure(checker, repository.project, { base: head, commit: tip }, signal);
    if (!failure) return tip;
    throw new UsageError(
      'red-merge',
      `On top of your commits, the fleet's work fails \`${failure.command}\`. Nothing was changed. To take it anyway: \`git merge ${tip.slice(0, 12)}\`.`,
    );
  } finally {
    await scratch.close();
  }
}

async function mergeElsewhere(
  repository: Repository,
  head: string,
  tip: string,
  signal: AbortSignal,
  workers: Checker | undefined,
): Promise<string> {
  const { checkout, identity, project } = repository;
  const { scratch, checker } = await openScratch(repository, tip, signal, workers);
  try {
    const merge = await scratch.merge(head, tip);
    if ('conflicts' in merge) {
      throw new UsageError(
        'conflict',
        `Your commits and the fleet's conflict in ${merge.conflicts.join(', ')}. ${BY_HAND}`,
      );
    }
    const message = `Merge branch '${INTEGRATION_BRANCH}'`;
    const commit = await createCommit(checkout.top, { tree: merge.tree, parents: [head, tip], message, identity });
    const failure = await firstFailure(checker, project, { base: tip, commit }, signal);
    if (!failure) return commit;
    throw new UsageError(
      'red-merge',
      `Merged with your commits, the fleet's work fails \`${failure.command}\`. ${BY_HAND}`,
    );
  } finally {
    await scratch.close();
  }
}
