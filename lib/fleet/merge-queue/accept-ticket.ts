import { existsSync } from 'node:fs';
import { hasCode, messageOf, UsageError } from '../../base/errors.ts';
import { fromDirectory } from '../../repo/diff.ts';
import { git, nulSeparated } from '../../repo/git.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import { recordDecisions } from '../../runs/decisions.ts';
import { readRun } from '../../runs/history.ts';
import type { Run } from '../../runs/run.ts';
import { addArtifact, addComment, unblock, update } from '../../tickets/changes.ts';
import { openDependencies } from '../../tickets/dependencies.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import type { Accepted } from '../../workflows/orch/accept.ts';
import { openIssuesOf } from '../../workflows/orch/unfinished.ts';
import { holdingTicket, savedWork } from '../job/idle-job.ts';
import { RESULT } from '../job/keys.ts';
import { type JobRecord, readJobRecord, writeJobRecord } from '../job/records.ts';
import { type FleetRepository, INTEGRATION_BRANCH, worktreeOf } from '../repository.ts';
import type { Checker } from './checker.ts';
import { LANDED_NOTE } from './commit-message.ts';
import { MergeQueue } from './merge-queue.ts';
import { rebaseJob } from './rebase-job.ts';

const DETAIL = 'Accepted by a person, in place of a review.';

/** The record of the job that blocked a ticket, if one did. */
export function blockedJob({ root, name }: FleetRepository['store'], { id, blocked }: Ticket): JobRecord | undefined {
  const record = blocked ? readJobRecord(root, name, id) : undefined;
  return record?.state === 'FAILED' || record?.detail === DETAIL ? record : undefined;
}

/** Lands a blocked ticket's work on a person's word. No model is asked, and the merged result must still be green. */
export function acceptTicket(
  repository: FleetRepository,
  id: string,
  signal: AbortSignal,
  workers?: Checker,
): Promise<Accepted> {
  const { store, checkout } = repository;
  return holdingTicket(repository, id, async () => {
    const ticket = store.get(id);
    const record = blockedJob(store, ticket);
    const work = record && (await savedWork(repository, record, signal));
    if (!record || !work)
      throw new UsageError('nothing-to-accept', `${id} has no work of a blocked job to accept.`, {
        shellAdvice: '`lemnos fleet jobs` shows where it stands.',
      });

    const open = openDependencies(ticket, (other) => store.find(other));
    if (open.length)
      throw new UsageError('open-dependencies', `${id} depends on ${open.join(', ')}, which must land first.`);

    const job = readRun(store.root, record.run_id);
    const { commit: judged, caveat } = (job && RESULT.in(job)) ?? {};
    const notes =
      judged && judged !== work
        ? [`${record.branch} has changed since its job ended, and no reviewer has read that.`]
        : [];
    if (caveat) notes.push(caveat);
    const commit = await land(repository, ticket, record, { signal, note: (text) => notes.push(text) }, workers);
    const [tree, files] = await Promise.all([
      git(checkout.top, ['rev-parse', `${commit}^{tree}`]),
      git(checkout.top, ['diff-tree', '-r', '--name-only', '-z', `${commit}^`, commit]),
    ]);
    await recordDecisions(store.root, record.run_id, { accepted: { at: new Date().toISOString(), tree } });
    writeJobRecord(store.root, { ...record, state: 'MERGED', commit, verified: false, detail: DETAIL });
    // The ticket comes last, so that after a kill the same command finds it blocked, and does the rest.
    await store.edit(id, (draft) => {
      unblock(draft);
      addComment(draft, DETAIL);
      addArtifact(draft, 'git', commit, LANDED_NOTE);
      update(draft, { status: 'done' });
    });
    await removeWorktree(checkout, worktreeOf(repository, record.branch), record.branch);
    return {
      outcome: 'accepted',
      verified: false,
      runId: record.run_id,
      subject: id,
      score: record.score,
      files: nulSeparated(files).map((file) => fromDirectory(checkout, file)),
      issues: job ? openIssuesOf(job) : [],
      commit,
      notes,
    };
  });
}

async function land(
  repository: FleetRepository,
  ticket: Ticket,
  record: JobRecord,
  run: Pick<Run, 'note' | 'signal'>,
  checker: Checker | undefined,
): Promise<string> {
  const { signal } = run;
  const worktree = worktreeOf(repository, record.branch);
  const place = existsSync(worktree) ? `in ${worktree}` : `on ${record.branch}`;
  const refusal = (code: string, cause: string) =>
    new UsageError(
      code,
      `${ticket.id} stays blocked. ${cause} Mend it ${place} and accept again, or unblock it for the fleet to go on.`,
      { shellAdvice: `To unblock it, use \`lemnos ticket clear-blocked ${ticket.id}\`.` },
    );
  const queue = await MergeQueue.open(repository, run, { allowUnverified: true, checker });
  try {
    const leftOut = await rebaseJob(repository, record, await queue.tip(), signal);
    if (leftOut) throw refusal('left-out', leftOut);
    const work = await git(repository.checkout.top, ['rev-parse', `refs/heads/${record.branch}`]);
    const commit = await queue.land({
      runId: record.run_id,
      project: repository.store.name,
      spec: { ticket, base: await git(repository.checkout.top, ['merge-base', work, await queue.tip()]) },
      result: { outcome: 'below-threshold', message: DETAIL, score: record.score, commit: work },
      signal,
    });
    if (!commit) throw refusal('nothing-to-accept', `Its work changes nothing on ${INTEGRATION_BRANCH}.`);
    return commit;
  } catch (error) {
    if (hasCode(error, 'red-merge')) throw refusal('red-merge', messageOf(error));
    if (hasCode(error, 'conflict')) throw refusal('conflict', `It has ${messageOf(error)}`);
    throw error;
  } finally {
    await queue.close();
  }
}
