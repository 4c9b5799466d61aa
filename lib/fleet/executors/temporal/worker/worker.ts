import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { UsageError } from '../../../../base/errors.ts';
import { tryAcquire } from '../../../../base/lock.ts';
import type { Project } from '../../../../base/project.ts';
import { withSandboxRequired } from '../../../../base/sandbox-settings.ts';
import { settleAll } from '../../../../base/settle-all.ts';
import { plural } from '../../../../base/text.ts';
import { createEngine } from '../../../../engines/index.ts';
import { CheckLimit, withCheckLimit } from '../../../../evidence/check-limit.ts';
import { listWorktrees, removeWorktree } from '../../../../repo/worktrees.ts';
import { sandboxWarning } from '../../../../sandbox/availability.ts';
import { Scratch } from '../../../merge-queue/scratch.ts';
import { openRepository } from '../../../repository.ts';
import type { TemporalOptions } from '../../executor.ts';
import { connect } from '../connection.ts';
import { checksQueue, type WorkerActivities } from '../protocol.ts';
import { Remote } from '../remote.ts';
import { checksOn } from './checks.ts';
import type { WorkerContext } from './context.ts';
import { ATTEMPT_BRANCHES, JobAttempt } from './job-attempt.ts';

export interface WorkerOptions extends TemporalOptions {
  name: string;
  slots: number;
  signal: AbortSignal;
  log(text: string): void;
}

/**
 * Takes jobs until `signal` fires. The jobs in hand are then checkpointed, and Temporal gives them to other workers.
 */
export async function runWorker(project: Project, options: WorkerOptions): Promise<void> {
  const { name, log } = options;
  const repository = await openRepository(project);
  const { checkout } = repository;
  const remote = await Remote.open(checkout, options.remote ?? project.config.fleet.temporal.remote ?? 'origin');
  const scratch = join(checkout.commonDir, 'lemnos/worker');
  const release = tryAcquire(`${scratch}.lock`);
  if (!release)
    throw new UsageError('worker-running', 'This clone has a worker already. Give that more --slots, or clone again.');

  // Any job may bring a demand for the sandbox, so the engine starts ready for one.
  const engine = createEngine({ ...project, config: withSandboxRequired(project.config) });
  try {
    // A worker that was killed leaves its journals and worktrees behind.
    await rm(scratch, { recursive: true, force: true });
    for (const { path, branch } of await listWorktrees(checkout))
      if (branch?.startsWith(ATTEMPT_BRANCHES)) await removeWorktree(checkout, path, branch);
    await Scratch.removeAbandoned(repository);
    // A worker that could only fail its jobs takes none.
    await Promise.all([engine.catalog(), remote.reach(options.signal), sandboxWarning(project)]);
    await serve({ name, repository, remote, engine, scratch, log }, options);
  } finally {
    await engine.close();
    release();
  }
}

async function serve(
  context: Omit<WorkerContext, 'temporal'>,
  { address, queue, slots, signal }: WorkerOptions,
): Promise<void> {
  const { project } = context.repository;
  const temporal = await connect(project, address, context.name);
  const worker = { ...context, temporal };
  const checks = checksOn(worker);
  try {
    const taskQueue = queue ?? project.config.fleet.temporal.queue;
    const limit = new CheckLimit(project.config.fleet.checksAtOnce, context.log);
    const poll = (taskQueue: string, activities: Partial<WorkerActivities>) =>
      Worker.create({ ...temporal.workerOptions, taskQueue, activities, maxConcurrentActivityTaskExecutions: slots });
    const pollers = [
      await poll(taskQueue, { stage: (attempt) => withCheckLimit(limit, () => new JobAttempt(worker, attempt).run()) }),
      await poll(checksQueue(taskQueue), {
        check: (assignment) => withCheckLimit(limit, () => checks.check(assignment)),
      }),
    ];
    const shutDown = () => pollers.map((poller) => poller.getState() === 'RUNNING' && poller.shutdown());
    const ended = settleAll(pollers.map((poller) => poller.run().finally(shutDown)));
    signal.addEventListener('abort', shutDown);
    if (signal.aborted) shutDown();
    context.log(`${context.name} takes up to ${plural(slots, 'job')} at once from "${taskQueue}" at ${address}.`);
    await ended;
  } finally {
    await checks.close().finally(temporal.close);
  }
}
