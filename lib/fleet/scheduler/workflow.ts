import { join } from 'node:path';
import type { Config } from '../../base/config-schema.ts';
import { printStack } from '../../base/debug.ts';
import { CheckLimit, withCheckLimit } from '../../evidence/check-limit.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { closeSprint, planSprint } from '../../tickets/sprints.ts';
import type { Workflow } from '../../workflows/workflow.ts';
import type { Executor, TemporalOptions } from '../executors/executor.ts';
import { localExecutor } from '../executors/local/executor.ts';
import { loadCoordinator } from '../executors/temporal/index.ts';
import { removeLeftovers } from '../job/closed-tickets.ts';
import { uncommittedSettings } from '../job/uncommitted.ts';
import { MergeQueue } from '../merge-queue/merge-queue.ts';
import { reconcileTickets } from '../merge-queue/reconcile.ts';
import { FLEET, type FleetRepository, openFleetRepository } from '../repository.ts';
import { fleetResult } from './result.ts';
import { Scheduler } from './scheduler.ts';
import { readyTickets, type Scope } from './selection.ts';
import { refuseUncommittedWork } from './uncommitted-work.ts';

export interface FleetOptions {
  /** The ticket project. */
  project?: string;
  concurrency?: number;
  allowUnverified?: boolean;
  model?: string;
  turnMinutes?: number;
  /** Jobs run in this process when absent. */
  temporal?: TemporalOptions;
}

export interface FleetInput extends FleetOptions {
  /** `auto` keeps to one sprint; `waves` plans and closes sprints as it goes. */
  mode: 'run' | 'dispatch' | 'auto' | 'waves';
  scope: Scope;
}

/** What makes a run a fleet's: the fleet's budget, and the stop file. */
export const UNDER_FLEET_RULES = {
  limits: ({ fleet }) => fleet,
  stopFiles: ({ root }) => [join(root, '.lemnos/stop')],
} satisfies Partial<Workflow>;

/** The sprint of each wave. Null says that nothing was left to plan. */
export const WAVE = new Key<string | null>('wave');

export const fleetWorkflow: Workflow<FleetInput> = {
  name: 'fleet',
  version: 1,
  ...UNDER_FLEET_RULES,
  isRemote: ({ temporal }) => temporal !== undefined,
  run: (run, input) =>
    withFleet(run, input, async (scheduler, repository) => {
      await refuseUncommittedWork(repository, input.scope);
      await (input.mode === 'waves' ? workInWaves(run, scheduler, repository, input) : scheduler.work(input.scope));
      return fleetResult(run, scheduler, repository, input.scope);
    }),
};

/** Sets a fleet up for as long as `use` needs it. Refuses, with nothing spent, where it could not check its work. */
export async function withFleet(
  run: Run,
  options: FleetOptions,
  use: (scheduler: Scheduler, repository: FleetRepository) => Promise<WorkflowResult>,
): Promise<WorkflowResult> {
  const { context, project } = run;
  run.signal.throwIfAborted();
  const repository = await openFleetRepository(project, {
    name: options.project,
    warn: (message) => run.note(message),
  });
  const { temporal, model } = options;
  const work = async (executor: Executor) => {
    run.showPhase(`trying the checks ${temporal ? 'on a worker, once there is one' : 'in a fresh worktree'}`);
    const settings = await uncommittedSettings(repository);
    const config = configFor(project.config, options);
    const { concurrency } = config.fleet;
    const { allowUnverified } = options;
    const queue = await MergeQueue.open(repository, run, { allowUnverified, concurrency, checker: executor.checker });
    try {
      await reconcileTickets(repository, await queue.tip(), run);
      const { roles, currentModel } = run.state.start;
      const { checks, byproducts } = queue;
      const defaults = { checks, byproducts, settings, roles, currentModel, model, remote: temporal && true };
      const scheduler = new Scheduler({ repository, context, executor, queue, defaults, config });
      const limit = new CheckLimit(config.fleet.checksAtOnce, (text) => run.note(text));
      return await withCheckLimit(limit, () => use(scheduler, repository));
    } finally {
      await queue.close();
    }
  };
  try {
    if (!temporal) return await work(localExecutor(repository, context.engine));
    return await (await loadCoordinator()).withRemoteExecutor(repository, temporal, run, work);
  } finally {
    // A failure to tidy up must not take the place of the fleet's own result.
    if (!run.signal.aborted)
      await removeLeftovers(project, { signal: run.signal, warn: (text) => run.note(text) }).catch(printStack);
  }
}

/** Plans a sprint of what is ready, works through it, closes it, and begins again. */
async function workInWaves(
  run: Run,
  scheduler: Scheduler,
  { store, project }: FleetRepository,
  input: FleetInput,
): Promise<void> {
  const { sprint: first, includeStale } = input.scope;
  const size = configFor(project.config, input).fleet.concurrency;
  const plan = async (wave: number) => {
    const ready = readyTickets(
      store.all({ archived: true }),
      { includeStale },
      { live: new Set(), unfinished: new Set() },
    );
    const ticketIds = ready.slice(0, size).map(({ id }) => id);
    const goal = `recurring wave ${wave}`;
    // A kill may have come between the planning of this sprint and its record.
    const { id } = store.sprints().find((each) => each.goal === goal && each.created_at >= run.state.startedAt) ?? {};
    return ticketIds.length ? (await planSprint(store, { id, goal, ticketIds, by: FLEET })).id : null;
  };
  for (let wave = 1; ; wave++) {
    // Where nothing was left to plan, an answer may have freed a ticket since.
    const sprint = run.recall(WAVE.at(wave)) || (wave === 1 && first) || (await plan(wave));
    if (sprint !== run.recall(WAVE.at(wave))) run.record(WAVE.at(wave), sprint);
    if (!sprint) return;
    await scheduler.work({ sprint, includeStale });
    if (scheduler.halt || scheduler.hasStoppedJobs) return;
    await closeSprint(store, sprint, FLEET);
  }
}

function configFor(
  config: Config,
  { concurrency = config.fleet.concurrency, turnMinutes = config.timeouts.turnMinutes }: FleetOptions,
): Config {
  return { ...config, fleet: { ...config.fleet, concurrency }, timeouts: { ...config.timeouts, turnMinutes } };
}
