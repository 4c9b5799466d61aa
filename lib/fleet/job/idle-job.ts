// What can be done to a ticket's branch while no job is working on it.
import { existsSync } from 'node:fs';
import { adviceToRun, UsageError } from '../../base/errors.ts';
import { git, revision } from '../../repo/git.ts';
import { clearBranchLock } from '../../repo/stale-locks.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import { type FleetRepository, type Repository, worktreeOf } from '../repository.ts';
import { type JobRecord, reserveTicket } from './records.ts';
import { Workspace } from './workspace.ts';

/** Keeps every fleet off the ticket during `work`, and refuses if one has it. */
export async function holdingTicket<T>({ store }: FleetRepository, id: string, work: () => Promise<T>): Promise<T> {
  const release = reserveTicket(store.root, store.name, id);
  if (!release)
    throw new UsageError('job-running', `${id} is running. Stop it first.`, adviceToRun(`fleet stop ${id}`));
  return work().finally(release);
}

/** The tip of the job's branch, once any edits that a person has made in its worktree are committed there. */
export async function savedWork(
  repository: Repository,
  { branch, ticket_id }: Pick<JobRecord, 'branch' | 'ticket_id'>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const tip = await revision(repository.checkout.top, `refs/heads/${branch}`);
  const path = worktreeOf(repository, branch);
  if (!tip || !existsSync(path)) return tip;
  const workspace = await Workspace.open(repository, { path, branch, start: tip, bring: [], refresh: false, signal });
  return workspace.commit(`wip(${ticket_id}): what was left in the worktree`);
}

/** Moves a job's branch. Its next job makes the worktree anew. */
export async function setJobBranch(repository: Repository, branch: string, commit: string): Promise<void> {
  const { checkout, identity } = repository;
  await removeWorktree(checkout, worktreeOf(repository, branch));
  await clearBranchLock(checkout, branch);
  await git(checkout.top, ['update-ref', `refs/heads/${branch}`, commit], { env: identity });
}
