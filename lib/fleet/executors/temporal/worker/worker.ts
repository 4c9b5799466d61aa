import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../../../base/errors.ts';
import { tryAcquire } from '../../../../base/lock.ts';
import type { Project } from '../../../../base/project.ts';
import { withSandboxRequired } from '../../../../base/sandbox-settings.ts';
import { plural } from '../../../../base/text.ts';
import { createEngine } from '../../../../engines/index.ts';
import { CheckLimit } from '../../../../evidence/check-limit.ts';
import { listWorktrees, removeWorktree } from '../../../../repo/worktrees.ts';
import { sandboxWarning } from '../../../../sandbox/availability.ts';
import type { Checker } from '../../../merge-queue/checker.ts';
import { Scratch } from '../../../merge-queue/scratch.ts';
import { openRepository } from '../../../repository.ts';
import { Remote } from '../../../transport/remote.ts';
import type { TemporalOptions } from '../../executor.ts';
import { withTemporal } from '../connection.ts';
import { checksQueue, type WorkerActivities } from '../protocol.ts';
import { activity } from './activity.ts';
import { runMergeCheck } from './checks.ts';
import { ATTEMPT_BRANCHES, runStage } from './stage.ts';

export interface WorkerOptions extends TemporalOptions {
  name: string;
  slots: number;
  signal: AbortSignal;
  log(text: string): void;
}

/** Takes jobs until `signal` fires. The jobs in hand are then checkpointed, and Temporal gives them to other workers. */
export async function runWorker(project: Project, options: WorkerOptions): Promise<void> {
  const { temporal: settings, checksAtOnce } = project.config.fleet;
  const { address, queue = settings.queue, name, slots, signal, log } = options;
  const repository = await openRepository(project);
  const { checkout } = repository;
  const remote = await Remote.open(repository, options.remote ?? settings.remote ?? 'origin');
  const scratch = join(checkout.commonDir, 'lemnos/worker');
  const release = tryAcquire(`${scratch}.lock`);
  if (!release)
    throw new UsageError('worker-running', 'This clone has a worker already. Give that more --slots, or clone again.');

  // Any job may bring a demand for the sandbox, so the engine starts ready for one.
  const engine = createEngine({ ...project, config: withSandboxRequired(project.config) });
  const checkers = new Map<string, Checker>();
  try {
    // A worker that was killed leaves its journals and worktrees behind.
    await rm(scratch, { recursive: true, force: true });
    for (const { path, branch } of await listWorktrees(checkout))
      if (branch?.startsWith(ATTEMPT_BRANCHES)) await removeWorktree(checkout, path, branch);
    await Scratch.removeAbandoned(repository);
    // A worker that could only fail its jobs takes none.
    await Promise.all([engine.catalog(), remote.list('HEAD', signal), sandboxWarning(project)]);
    await withTemporal(project, address, name, async (temporal) => {
      const checkLimit = new CheckLimit(checksAtOnce, log);
      const worker = { name, repository, remote, temporal, engine, checkLimit, scratch, log };
      const serve = (taskQueue: string, activities: Partial<WorkerActivities>) =>
        temporal.serve({ taskQueue, activities, maxConcurrentActivityTaskExecutions: slots });
      await serve(queue, { stage: activity(worker, runStage) });
      await serve(checksQueue(queue), { check: activity(worker, runMergeCheck.bind(null, checkers)) });
      log(`${name} takes up to ${plural(slots, 'job')} at once from "${queue}" at ${address}.`);
      const over = AbortSignal.any([signal, temporal.failed]);
      if (!over.aborted) await once(over, 'abort');
      temporal.failed.throwIfAborted();
    });
  } finally {
    await Promise.all([engine, ...checkers.values()].map((each) => each.close())).finally(release);
  }
}
