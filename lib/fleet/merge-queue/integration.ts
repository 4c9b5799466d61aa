import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { isAncestor } from '../../repo/commits.ts';
import { git, nulSeparated, revision } from '../../repo/git.ts';
import { clearBranchLock } from '../../repo/stale-locks.ts';
import { listWorktrees } from '../../repo/worktrees.ts';
import { INTEGRATION_BRANCH, type Repository } from '../repository.ts';
import { trailerIn } from './commit-message.ts';

const REF = `refs/heads/${INTEGRATION_BRANCH}`;

const REFLOG_MARK = 'lemnos';

/** Others ahead in the queue may each have checks to run and a conflict to repair. */
const LOCK_WAIT_MS = 24 * 60 * 60_000;

export function integrationTip({ checkout }: Repository): Promise<string | undefined> {
  return revision(checkout.top, REF);
}

/** Keeps every other writer of the integration branch out, in any process. */
export function holdingIntegration<T>(
  { checkout }: Repository,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return withLock(join(checkout.commonDir, 'lemnos/integration.lock'), work, LOCK_WAIT_MS, signal);
}

/** Fails if the branch is no longer at `from`. Call it while holding the branch. */
export async function moveIntegration(
  { checkout, identity }: Repository,
  to: string,
  from: string | undefined,
): Promise<void> {
  await clearBranchLock(checkout, INTEGRATION_BRANCH);
  await git(checkout.top, ['update-ref', '--create-reflog', '-m', REFLOG_MARK, REF, to, from ?? ''], { env: identity });
}

/** Where a fleet starts from: the user's HEAD, unless the branch holds work that they have not accepted. */
export async function startingPoint(
  repository: Repository,
): Promise<{ commit: string; tip: string | undefined; lacksHead: boolean }> {
  const { top } = repository.checkout;
  const [head, tip, worktrees] = await Promise.all([
    revision(top, 'HEAD'),
    integrationTip(repository),
    listWorktrees(repository.checkout),
  ]);
  if (!head)
    throw new UsageError(
      'no-commit',
      'The fleet forks from your last commit, and there is none yet. Commit your project first.',
    );
  const holder = worktrees.find(({ branch }) => branch === INTEGRATION_BRANCH);
  if (holder) {
    throw new UsageError(
      'integration-checked-out',
      `${INTEGRATION_BRANCH} is checked out in ${holder.path}, and the fleet must move it. Switch to another branch there.`,
    );
  }
  if (!tip || (await isAncestor(top, tip, head)) || (await holdsNoWork(top, tip)))
    return { commit: head, tip, lacksHead: false };
  return { commit: tip, tip, lacksHead: !(await isAncestor(top, head, tip)) };
}

export interface Commit {
  commit: string;
  message: string;
}

/** What `tip` holds that HEAD lacks, oldest first. */
export async function unacceptedCommits(top: string, tip: string): Promise<Commit[]> {
  const log = await git(top, ['log', '--reverse', '--no-show-signature', '--format=%H %B', '-z', `HEAD..${tip}`, '--']);
  return nulSeparated(log).map((entry) => ({
    commit: entry.split(' ', 1).join(),
    message: entry.replace(/^\S+ /, ''),
  }));
}

/** The user's commits that the fleet's work was built on, and that their branch does not have. */
export async function inheritedCommits(top: string, tip: string): Promise<string[]> {
  const commits = await unacceptedCommits(top, tip);
  const first = commits.findIndex(({ message }) => trailerIn(message, 'Ticket'));
  return commits.slice(0, first < 0 ? undefined : first).map(({ message }) => message.split('\n', 1).join());
}

/** The fleet put the branch there, on some other commit of the user's, and has landed nothing since. */
async function holdsNoWork(top: string, tip: string): Promise<boolean> {
  if ((await unacceptedCommits(top, tip)).some(({ message }) => trailerIn(message, 'Ticket'))) return false;
  return (await git(top, ['reflog', '--max-count=1', '--format=%gs', REF, '--'])) === REFLOG_MARK;
}
