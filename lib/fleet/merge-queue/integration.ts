import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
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

/** The user's HEAD and the branch's tip. Refuses where the fleet could not fork the branch, or move it. */
export async function requireMovable(repository: Repository): Promise<{ head: string; tip: string | undefined }> {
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
  return { head, tip };
}

/** Whether the fleet put the branch where it is, and not a person. */
export async function wasLastMovedByFleet(top: string): Promise<boolean> {
  return (await git(top, ['reflog', '--max-count=1', '--format=%gs', REF, '--'])) === REFLOG_MARK;
}

export interface Commit {
  commit: string;
  message: string;
  /** In milliseconds. A copy of a commit keeps it. */
  authoredAt: number;
  isMerge: boolean;
}

/** What `tip` holds that HEAD lacks, oldest first. The user may have taken some of it as other commits. */
export function commitsBeyondHead(top: string, tip: string): Promise<Commit[]> {
  return commitsIn(top, [`HEAD..${tip}`]);
}

/** The commits that `git log` lists for the revisions, oldest first. */
export async function commitsIn(top: string, revisions: string[], flags: string[] = []): Promise<Commit[]> {
  if (revisions.length === 0) return [];
  const format = ['--topo-order', '--reverse', '--no-show-signature', '--format=%H %at %P%n%B', '-z'];
  const log = await git(top, ['log', ...format, ...flags, '--stdin'], { input: `${revisions.join('\n')}\n` });
  return nulSeparated(log).map((entry) => {
    const [heading = ''] = entry.split('\n', 1);
    const [commit = '', seconds, ...parents] = heading.split(' ');
    const message = entry.slice(heading.length + 1);
    return { commit, message, authoredAt: Number(seconds) * 1000, isMerge: parents.length > 1 };
  });
}

/** A commit's ticket, or else its subject. */
export function nameOf({ message }: Commit): string {
  return trailerIn(message, 'Ticket') ?? `"${message.split('\n', 1).join()}"`;
}
