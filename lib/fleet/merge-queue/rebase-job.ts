import { listed } from '../../base/text.ts';
import { createCommit, isAncestor } from '../../repo/commits.ts';
import { git, revision } from '../../repo/git.ts';
import { readRun } from '../../runs/history.ts';
import { addComment } from '../../tickets/changes.ts';
import { inputOf } from '../../workflows/workflow.ts';
import { savedWork, setJobBranch } from '../job/idle-job.ts';
import { JOB } from '../job/keys.ts';
import { type JobRecord, writeJobRecord } from '../job/records.ts';
import { backToImplementation } from '../job/ticket-sync.ts';
import type { FleetRepository } from '../repository.ts';
import { withPicker } from './carry-over.ts';
import { trailerIn } from './commit-message.ts';
import { commitsIn } from './integration.ts';

/** Signs a comment that the ticket's next job must read, which it would not do with one of the fleet's. */
const SIGNATURE = 'lemnos';

/**
 * Moves an idle job's own work onto `tip`, if it was forked from history that `tip` has left behind, and would bring
 * that back. The caller has reserved the ticket. Returns a note if some of the work conflicts, and is left out.
 */
export async function rebaseJob(
  repository: FleetRepository,
  record: JobRecord,
  tip: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { checkout, identity, store } = repository;
  const { ticket_id: id, branch } = record;
  const fork = await forkOf(repository, record, tip);
  if (!fork || (await isAncestor(checkout.top, fork, tip))) return undefined;

  const work = (await savedWork(repository, record, signal)) ?? fork;
  const commitOn = (parent: string, tree: string) =>
    createCommit(checkout.top, { tree, parents: [parent], message: `wip(${id}): ${record.title}`, identity });
  const own = await commitOn(fork, `${work}^{tree}`);
  const { tree, conflicts } = await withPicker(repository, (pick) => pick(own, tip));
  const note = `${id} was moved onto your rewritten history without its changes to ${listed(conflicts)}, which conflict with yours. \`git diff ${fork.slice(0, 12)} ${work.slice(0, 12)}\` shows its work as it was.`;
  if (conflicts.length)
    await store.edit(
      id,
      (ticket) => {
        addComment(ticket, note);
        backToImplementation(ticket, 'some of its work was left out');
      },
      { by: SIGNATURE },
    );
  // The record comes first, so that after a kill no journal goes on with a branch that it does not know.
  writeJobRecord(store.root, { ...record, rebased_onto: tip });
  await setJobBranch(repository, branch, await commitOn(tip, tree));
  return conflicts.length ? note : undefined;
}

/** The newest commit of the job's branch that is not its own work. Undefined if it has no branch. */
async function forkOf(
  { checkout: { top }, store }: FleetRepository,
  { branch, run_id, rebased_onto }: JobRecord,
  tip: string,
): Promise<string | undefined> {
  const work = await revision(top, `refs/heads/${branch}`);
  if (!work) return undefined;
  const landed = (await commitsIn(top, [`${tip}..${work}`])).findLast(({ message }) => trailerIn(message, 'Ticket'));
  // The branch of a dropped ticket holds that ticket's own landed commit.
  const lastLanded = landed && `${landed.commit}${trailerIn(landed.message, 'Job') === run_id ? '^' : ''}`;
  const names = [inputOf(JOB, readRun(store.root, run_id))?.base, rebased_onto, lastLanded];
  const bases = await Promise.all(names.map((name) => name && revision(top, `${name}^{commit}`)));
  return git(top, ['merge-base', work, tip, ...bases.filter((base) => base !== undefined)]);
}
