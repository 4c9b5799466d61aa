import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { adviceToRun, UsageError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import type { Project } from '../../base/project.ts';
import { listed } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { git } from '../../repo/git.ts';
import { NEEDS_HUMAN } from '../../tickets/blockers.ts';
import { block } from '../../tickets/changes.ts';
import { taskDocumentOf } from '../../tickets/sources.ts';
import { openStore } from '../../tickets/store.ts';
import { backlogStatus } from '../../tickets/ticket.ts';
import { Ticks } from '../../workflows/orch/ticks.ts';
import { savedWork, setJobBranch } from '../job/idle-job.ts';
import { isLive, type JobRecord, listJobRecords, writeJobRecord } from '../job/records.ts';
import { backToImplementation } from '../job/ticket-sync.ts';
import { branchOf, type FleetRepository, fleetFiles, INTEGRATION_BRANCH } from '../repository.ts';
import type { Checker } from './checker.ts';
import { trailerIn } from './commit-message.ts';
import { type Commit, commitsBeyondHead, holdingIntegration, moveIntegration, requireMovable } from './integration.ts';
import { type Removal, rebuildWithout } from './rebuild.ts';
import { relink, removeCommit } from './relink.ts';
import { unacceptedWork } from './unaccepted.ts';

export interface Dropped {
  id: string;
  /** The commit that was taken off the integration branch. */
  commit: string;
  /** The branch that keeps that commit. */
  branch: string;
  /** The integration branch's new tip. */
  tip: string;
  /** The tickets that landed later, and so have new commits. */
  rebuilt: string[];
}

type Fork = Removal['forks'][number] & { branch: string };

/** Takes a landed ticket off the integration branch, and blocks it. Nothing changes unless the rest is green without it. */
export function dropTicket(
  repository: FleetRepository,
  name: string,
  signal: AbortSignal,
  workers?: Checker,
): Promise<Dropped> {
  const { store, checkout } = repository;
  const ticket = store.get(name);
  const { id } = ticket;
  const records = listJobRecords(store.root);
  const running = records.find(isLive);
  if (running) throw fleetBusy(`${running.ticket_id} is running`);
  if (ticket.archived) throw new UsageError('archived', `${id} is archived. Restore it first.`);

  const drop = async (): Promise<Dropped> => {
    const { tip: oldTip } = await requireMovable(repository);
    const unaccepted = oldTip ? await commitsBeyondHead(checkout.top, oldTip) : [];
    const pending = oldTip ? (await unacceptedWork(checkout, oldTip)).pending.map(({ commit }) => commit) : [];
    const isOurs = ({ message }: Commit) => (trailerIn(message, 'Project') ?? store.name) === store.name;
    const ticketOf = (commit: Commit) => (isOurs(commit) ? trailerIn(commit.message, 'Ticket') : undefined);
    const dropped = unaccepted.filter((commit) => ticketOf(commit) === id && pending.includes(commit.commit));
    const [first, last] = [dropped[0], dropped.at(-1)];
    if (!oldTip || !first || !last)
      throw new UsageError(
        'not-landed',
        `${id} is not among the work on ${INTEGRATION_BRANCH} that your branch lacks. For work that you have merged, use \`git revert\`.`,
        { shellAdvice: '`lemnos fleet accept --dry-run` lists what can be dropped.' },
      );
    const commits = unaccepted.slice(unaccepted.indexOf(first));
    const rebuilt = [...new Set(commits.flatMap((commit) => ticketOf(commit) ?? []))].filter((other) => other !== id);
    const dependents = rebuilt.filter((other) => store.find(other)?.depends_on.includes(id));
    if (dependents.length)
      throw new UsageError(
        'has-dependents',
        `${id} was not dropped, because landed work depends on it. Drop ${listed(dependents)} first.`,
      );

    const forks = await forksFrom(
      repository,
      commits,
      records.filter((record) => record.branch !== branchOf(repository, id)),
      signal,
    );
    const replacements = await rebuildWithout(repository, { id, dropped, commits, forks }, signal, workers);
    const result = {
      id,
      commit: last.commit,
      branch: branchOf(repository, id),
      tip: replacements.get(oldTip) ?? oldTip,
      rebuilt,
    };
    await withLock(fleetFiles(store.root).admission, async () => {
      if (!isDeepStrictEqual(records, listJobRecords(store.root))) throw fleetBusy('A job has started meanwhile');
      // The integration branch moves last, so that after a kill the same command finishes the rest.
      await reopen(repository, result, records);
      await setJobBranch(repository, result.branch, last.commit);
      for (const { branch, tip } of forks) await setJobBranch(repository, branch, replacements.get(tip) ?? tip);
      await relink(
        repository,
        commits.filter((commit) => !dropped.includes(commit)),
        replacements,
      );
      await moveIntegration(repository, result.tip, oldTip);
    });
    return result;
  };
  return holdingIntegration(repository, drop, signal);
}

/** Refuses `commits` if one is still on the branch only because its drop was killed. */
export function refuseUnfinishedDrop(project: Project, commits: Commit[]): void {
  for (const { commit, message } of commits) {
    const id = trailerIn(message, 'Ticket');
    const ticket = id ? openStore(project, { name: trailerIn(message, 'Project') }).find(id) : undefined;
    if (ticket?.blocker?.includes(describeDrop(commit)))
      throw new UsageError(
        'unfinished-drop',
        `The drop of ${id} was cut short, so nothing was merged. Drop it again.`,
        adviceToRun(`fleet drop ${id}`),
      );
  }
}

function describeDrop(commit: string): string {
  return `A person dropped its commit ${commit.slice(0, 12)}.`;
}

function fleetBusy(cause: string): UsageError {
  return new UsageError('fleet-busy', `${cause}, so nothing was dropped. Let the fleet finish first.`);
}

/** The jobs' branches that hold one of `commits`. Left as they are, they would bring the dropped work back when they land. */
async function forksFrom(
  repository: FleetRepository,
  commits: Commit[],
  records: JobRecord[],
  signal: AbortSignal,
): Promise<Fork[]> {
  const forks: Fork[] = [];
  for (const record of records.filter(({ state }) => state !== 'MERGED')) {
    const { ticket_id: ticket, branch, state } = record;
    const tip = await savedWork(repository, record, signal);
    const from = tip && (await git(repository.checkout.top, ['merge-base', tip, INTEGRATION_BRANCH]));
    if (!tip || !from || !commits.some(({ commit }) => commit === from)) continue;
    // The journal of a job that will go on names the commit that it began from.
    if (state !== 'FAILED')
      throw new UsageError(
        'has-dependents',
        `Nothing was dropped, because the unfinished job of ${ticket} began from that work. Let it finish, or reset it.`,
        adviceToRun(`fleet reset ${ticket}`),
      );
    forks.push({ ticket, branch, from, tip });
  }
  return forks;
}

/** Makes the ticket, its plan and its job's record say that the work has not landed, and waits for a person. */
async function reopen(
  { store, project }: FleetRepository,
  { id, commit, branch }: Dropped,
  records: JobRecord[],
): Promise<void> {
  const detail = describeDrop(commit);
  const ticket = await store.edit(id, (draft) => {
    backToImplementation(draft, 'its work was dropped');
    Object.assign(draft, { status: backlogStatus(draft), assignee: null });
    for (const todo of draft.todos) todo.done = false;
    removeCommit(draft, commit);
    block(draft, `${NEEDS_HUMAN}: ${detail} Accept it as it is to have it back, or reset its job to start again.`);
  });
  const documents = new Documents(project.root);
  const task = documents.tasks().find(({ path }) => join(store.root, path) === taskDocumentOf(store, ticket));
  if (task) await new Ticks(project.root, documents.planPath(task)).set();
  const record = records.find((each) => each.branch === branch);
  if (record) writeJobRecord(store.root, { ...record, state: 'FAILED', commit: undefined, verified: false, detail });
}
