import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { hasCode, messageOf, UsageError } from '../../../../base/errors.ts';
import { writeAtomic } from '../../../../base/files.ts';
import { resolveAgents } from '../../../../engines/agent-resolver.ts';
import { OWN_BRANCHES } from '../../../../repo/git.ts';
import { releaseTrees } from '../../../../repo/held-trees.ts';
import { removeWorktree } from '../../../../repo/worktrees.ts';
import { logLine } from '../../../../runs/describe.ts';
import { isFatal } from '../../../../runs/fatal.ts';
import { Journal, runFiles } from '../../../../runs/journal.ts';
import { Run } from '../../../../runs/run.ts';
import type { RunContext } from '../../../../runs/turn.ts';
import { JOB } from '../../../job/keys.ts';
import { uncommittedSettings } from '../../../job/uncommitted.ts';
import { Workspace } from '../../../job/workspace.ts';
import { worktreeOf } from '../../../repository.ts';
import { type Ending, failureOf } from '../../../transport/ending.ts';
import { isSentToWorkers, writeFiles } from '../../../transport/files.ts';
import type { JobPayload } from '../../../transport/payloads.ts';
import type { JobResult } from '../../executor.ts';
import { workOn, writeTicketDocuments } from '../../local/executor.ts';
import type { Task } from './activity.ts';
import { Checkpoints } from './checkpoints.ts';
import { remoteContext, STAGE_OVER } from './remote-context.ts';

/** The prefix of a worker's branches, one for each attempt. Workers clean up by it, so a rename would strand old ones. */
export const ATTEMPT_BRANCHES = `${OWN_BRANCHES}shift/`;

/** Goes on from a job's latest checkpoint, to the end of that stage. */
export async function runStage(task: Task<JobPayload>): Promise<void> {
  const { repository, content, signal, log } = task;
  const name = `${content.spec.ticket.id}-${posix.basename(task.ref).slice(0, 8)}`;
  const [branch, folder] = [ATTEMPT_BRANCHES + name, join(task.scratch, name)];
  const cleanUp = async () => {
    await removeWorktree(repository.checkout, worktreeOf(repository, branch), branch);
    await releaseTrees(repository.checkout, content.job);
    await rm(folder, { recursive: true, force: true });
  };
  try {
    const workspace = await openWorkspace(task, branch);
    const checkpoints = new Checkpoints(task, workspace);
    const journal = await copyJournal(task, folder);
    const context = { ...remoteContext(task, journal, checkpoints), project: workspace.project };
    const ending = await runJob(task, workspace, context).finally(() => journal.close());
    await checkpoints.finish(signal.aborted ? undefined : ending);
    signal.throwIfAborted();
    if (!ending) log('has finished a stage');
    else log('result' in ending ? `finished: ${ending.result.outcome}` : `ended: ${ending.failure.message}`);
  } finally {
    await cleanUp().catch((error) => log(`was not tidied up: ${messageOf(error)}`));
  }
}

/** Undefined when the job goes on in another attempt. */
async function runJob(
  task: Task<JobPayload>,
  workspace: Workspace,
  context: RunContext,
): Promise<Ending<JobResult> | undefined> {
  const { spec } = task.content;
  try {
    const agentsByRole = resolveAgents(spec.roles, workspace.project, await task.engine.catalog(), spec.currentModel);
    return { result: await workOn(task.repository, spec, workspace, new Run(context, agentsByRole)) };
  } catch (error) {
    if (hasCode(error, STAGE_OVER)) return undefined;
    if (!isFatal(error) && !(error instanceof UsageError)) return void task.giveUp(error);
    const failure = failureOf(error);
    if (failure.kind !== 'stopped') failure.message = `On the worker ${task.name}: ${failure.message}`;
    return { failure };
  }
}

/** The code and documents are the coordinator's. The copy list, and any settings that may hold keys, are the worker's. */
async function openWorkspace(task: Task<JobPayload>, branch: string): Promise<Workspace> {
  const { repository, content, signal } = task;
  const settings = (await uncommittedSettings(repository)).filter((path) => !isSentToWorkers(path));
  const bring = [...settings, ...repository.project.config.fleet.copy];
  const path = worktreeOf(repository, branch);
  const workspace = await Workspace.open(repository, {
    path,
    branch,
    start: content.work,
    bring,
    refresh: true,
    signal,
  });
  writeFiles(workspace.project.root, await task.remote.read(task.payload, 'documents'));
  await writeTicketDocuments(workspace, content.spec);
  await workspace.exclude(content.spec.bring.filter(isSentToWorkers));
  return workspace;
}

async function copyJournal({ content: { job, spec, journal: events }, log }: Task<JobPayload>, root: string) {
  await writeAtomic(runFiles(root, job).journal, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  const journal = await Journal.open(root, job, {
    workflow: JOB.name,
    subject: spec.ticket.id,
    input: spec,
    roles: {},
  });
  journal.onEvent((event) => {
    const text = logLine(event);
    if (text) log(text);
  });
  return journal;
}
