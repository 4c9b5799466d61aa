// A ticket that was replaced, archived or closed by hand gets no further job, so nothing else would remove its worktree.
import { existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { isAncestor } from '../../repo/commits.ts';
import { git, OWN_BRANCHES, revision } from '../../repo/git.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import { readRunOrWarn } from '../../runs/history.ts';
import { openStore } from '../../tickets/store.ts';
import { isDone } from '../../tickets/ticket.ts';
import { homeOf, INTEGRATION_BRANCH, openRepository, type Repository, worktreeOf } from '../repository.ts';
import { savedWork } from './idle-job.ts';
import { RESULT } from './keys.ts';
import { type JobRecord, listJobRecords, reserveTicket } from './records.ts';

export interface Leftovers {
  worktrees: string[];
  branches: string[];
  /** The branches that stay, because they hold work that has not landed. */
  unlanded: { ticket: string; branch: string }[];
}

interface Options {
  signal: AbortSignal;
  warn(message: string): void;
  dryRun?: boolean;
}

/** Removes the worktrees of closed tickets. Edits in one are committed first, and a branch with work of its own stays. */
export async function removeLeftovers(project: Project, options: Options): Promise<Leftovers> {
  const leftovers: Leftovers = { worktrees: [], branches: [], unlanded: [] };
  const home = homeOf(project);
  const jobs = listJobRecords(home);
  if (jobs.length === 0) return leftovers;
  const repository = await openRepository(project);
  const listing = ['for-each-ref', '--format=%(refname:lstrip=2)', `refs/heads/${OWN_BRANCHES}`];
  const branches = new Set((await git(project.root, listing)).split('\n'));

  for (const job of jobs.filter(({ branch }) => branches.has(branch))) {
    const ticket = openStore(project, { name: job.project }).find(job.ticket_id);
    const release = (ticket?.archived || isDone(ticket)) && reserveTicket(home, job.project, job.ticket_id);
    if (!release) continue;
    await removeOne(repository, job, options, leftovers)
      .catch((error) => options.warn(`The worktree of ${job.ticket_id} stays: ${messageOf(error)}`))
      .finally(release);
  }
  return leftovers;
}

async function removeOne(repository: Repository, job: JobRecord, { signal, dryRun }: Options, leftovers: Leftovers) {
  const { checkout } = repository;
  const { branch, ticket_id: ticket } = job;
  const path = worktreeOf(repository, branch);
  const hasWorktree = existsSync(path);
  const tip = await (dryRun ? revision(checkout.top, `refs/heads/${branch}`) : savedWork(repository, job, signal));
  // A branch without its worktree may be checked out somewhere else, as after the repository has moved.
  const isInUse = !hasWorktree && (await git(checkout.top, ['branch', '--list', '--format=%(worktreepath)', branch]));
  const isSpent = !isInUse && tip !== undefined && (await hasLanded(repository, job, tip));
  if (!dryRun && (hasWorktree || isSpent)) await removeWorktree(checkout, path, isSpent ? branch : undefined);
  if (hasWorktree) leftovers.worktrees.push(path);
  if (isSpent) leftovers.branches.push(branch);
  else leftovers.unlanded.push({ ticket, branch });
}

/** Whether all that the job's branch holds at `tip` is on another branch too. */
async function hasLanded({ project, checkout }: Repository, job: JobRecord, tip: string): Promise<boolean> {
  const run = job.state === 'MERGED' && readRunOrWarn(homeOf(project), job.run_id);
  if (run && RESULT.in(run)?.commit === tip) return true;
  return (await isAncestor(checkout.top, tip, 'HEAD')) || isAncestor(checkout.top, tip, INTEGRATION_BRANCH);
}
