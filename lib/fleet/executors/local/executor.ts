import { join, posix } from 'node:path';
import { listOverrides } from '../../../base/assets.ts';
import { printStack } from '../../../base/debug.ts';
import { hasCode, messageOf } from '../../../base/errors.ts';
import { readRaw, writeAtomic } from '../../../base/files.ts';
import { Documents } from '../../../documents/documents.ts';
import { parseName, TASK_FOLDER } from '../../../documents/names.ts';
import { resolveAgents } from '../../../engines/agent-resolver.ts';
import type { Catalog, Engine } from '../../../engines/engine.ts';
import { mergeWithoutCommit } from '../../../repo/commits.ts';
import { git, tryGit } from '../../../repo/git.ts';
import type { Tampered } from '../../../runs/events.ts';
import { isFatal } from '../../../runs/fatal.ts';
import { Run } from '../../../runs/run.ts';
import { recordSandbox } from '../../../runs/sandboxing.ts';
import { settleTampering } from '../../../runs/tampering.ts';
import { sandboxWarning } from '../../../sandbox/availability.ts';
import { enter } from '../../../workflows/workflow.ts';
import { BASE, REJECTION } from '../../job/keys.ts';
import { repair } from '../../job/repair.ts';
import { routeWorkflow } from '../../job/route.ts';
import { recordSaved, reviewedChange, unsavedWork } from '../../job/saved-work.ts';
import { describeStrayWrites, watchingStrayWrites } from '../../job/stray-writes.ts';
import { Workspace } from '../../job/workspace.ts';
import { type Repository, worktreeOf } from '../../repository.ts';
import type { Executor, JobContext, JobResult, JobSpec } from '../executor.ts';

const NO_CHANGE = 'It changed no file, so it has no commit.';

/** Runs jobs in this process, each in a worktree of its own, all on one engine. */
export function localExecutor(repository: Repository, engine: Engine): Executor {
  let catalog: Promise<Catalog> | undefined;
  return {
    async run(spec, context) {
      catalog ??= engine.catalog();
      const { workspace, run } = await openJob(repository, engine, await catalog, spec, context);
      return workOn(repository, spec, workspace, run);
    },
  };
}

/**
 * Walks the job's route in its worktree, or repairs what the merge queue gave back. However that ends, the work is on
 * the worktree's branch.
 */
export async function workOn(
  repository: Repository,
  spec: JobSpec,
  workspace: Workspace,
  run: Run,
): Promise<JobResult> {
  const message = `wip(${spec.ticket.id}): ${spec.ticket.title}`;
  const save = async () => {
    const commit = await workspace.commit(message);
    recordSaved(run);
    return commit;
  };
  const caveat = (...more: string[]) => [...more, ...describeStrayWrites(run.state, spec)].join(' ') || undefined;
  try {
    recordSandbox(run.context, await sandboxWarning(run.project));
    settleTampering(run.context);
    const base = await run.once(BASE, async () => {
      const commit = await begin(repository, workspace, spec, run.signal);
      settleTampering(run.context, await overridesChangedSince(commit, workspace));
      return commit;
    });
    const rejection = REJECTION.all(run.state).at(-1);
    const job = { spec, workspace, base: rejection?.onto ?? base };
    const watched = watchingStrayWrites(run, repository, workspace, spec);
    const result = await (rejection
      ? repair(watched, { ...job, rejection, identity: repository.identity })
      : enter(routeWorkflow, watched, job));
    if (result.outcome !== 'passed') return { ...result, commit: await save(), caveat: caveat() };
    const commit = await workspace.commitChange(reviewedChange(run, job), message);
    return { ...result, commit: commit ?? job.base, caveat: commit ? caveat() : caveat(NO_CHANGE) };
  } catch (error) {
    const commit = await save().catch((cause) => (hasCode(cause, 'head-moved') ? undefined : Promise.reject(cause)));
    if (isFatal(error)) throw error;
    printStack(error);
    return { outcome: 'failed', message: describeFailure(error, run.context.worker), commit, caveat: caveat() };
  } finally {
    await run.context.engine.release?.(workspace.project.root);
  }
}

function describeFailure(error: unknown, worker: string | undefined): string {
  return worker && hasCode(error, 'head-moved')
    ? `On the worker ${worker}, an agent switched the job's worktree to another branch. The work is kept as it left the files, and may hold that branch's changes too.`
    : messageOf(error);
}

/** The job's worktree, and a run whose agents work in it. */
async function openJob(
  repository: Repository,
  engine: Engine,
  catalog: Catalog,
  spec: JobSpec,
  { config, ...context }: JobContext,
) {
  const agentsByRole = resolveAgents(spec.roles, repository.project, catalog, spec.currentModel);
  const workspace = await Workspace.open(repository, {
    path: worktreeOf(repository, spec.branch),
    branch: spec.branch,
    start: spec.base,
    bring: [...spec.bring, ...config.fleet.copy],
    // Once a job has begun, its own documents are the newer ones.
    refresh: !BASE.isIn(context.journal.state),
    restore: unsavedWork(context.journal.state),
    signal: context.signal,
  });
  await writeTicketDocuments(workspace, spec);
  const project = { root: workspace.project.root, config };
  return { workspace, run: new Run({ ...context, project, engine, ticket: spec.ticket.id }, agentsByRole) };
}

/** Gives the worktree the documents that were made from the ticket. */
export async function writeTicketDocuments(
  workspace: Workspace,
  { task, notes, byproducts = [] }: JobSpec,
): Promise<void> {
  const { root } = workspace.project;
  const name = parseName(TASK_FOLDER, posix.basename(task.path));
  if (task.text) await writeAtomic(join(root, task.path), task.text);
  if (notes) await writeAtomic(join(root, new Documents(root).specificationPath(name, 'notes')), notes);
  await workspace.exclude(byproducts);
}

/** The templates, and other overrides, that an earlier job's agent changed in the work that it left. */
async function overridesChangedSince(base: string, { project: { root }, excludedPaths }: Workspace): Promise<Tampered> {
  const overrides = listOverrides(root).filter((path) => !excludedPaths.includes(path));
  const changed: Tampered = {};
  for (const path of overrides) {
    if ((await tryGit(root, ['--literal-pathspecs', 'diff', '--quiet', base, 'HEAD', '--', path])).ok) continue;
    const { ok, stdout } = await tryGit(root, ['cat-file', 'blob', `${base}:./${path}`]);
    changed[path] = { before: ok ? stdout : null, after: readRaw(join(root, path)) ?? null };
  }
  return changed;
}

/** The commit that the job's changes are measured from. Work kept from an earlier job is first brought up to date. */
async function begin(
  { identity }: Repository,
  workspace: Workspace,
  { base, ticket }: JobSpec,
  signal: AbortSignal,
): Promise<string> {
  const { top } = workspace.checkout;
  if ((await git(top, ['rev-parse', 'HEAD'])) === base) return base;
  const head = await workspace.commit(`wip(${ticket.id}): what was left in the worktree`);
  const forkPoint = await git(top, ['merge-base', head, base]);
  if (forkPoint === base) return base;
  const conflicts = await mergeWithoutCommit(top, base, identity).catch(() => undefined);
  if (conflicts?.length === 0) {
    await workspace.advance(await git(top, ['write-tree']), [head, base], `wip(${ticket.id}): catch up`);
    await workspace.setUpSince(head, signal);
    return base;
  }
  // The merge queue will have it repaired.
  await git(top, ['reset', '--quiet', '--merge']);
  return forkPoint;
}
