import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { type FleetInput, fleetWorkflow, WAVE } from '../../fleet/scheduler/workflow.ts';
import { isFleetEnabled } from '../../fleet/switch.ts';
import { NO_LIMIT } from '../../runs/budget.ts';
import { isRunning, listRuns, stopRun } from '../../runs/history.ts';
import { hasUnknownCost } from '../../runs/spend.ts';
import type { RunState } from '../../runs/state.ts';
import { openStore } from '../../tickets/store.ts';
import { inputOf } from '../../workflows/workflow.ts';
import { defineOperation, type Operation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';
import { presentFields } from './present-fields.ts';
import { allowUnverified, endsInFleetOutput } from './running.ts';
import { startFleet } from './starting.ts';

type Loop = 'auto' | 'waves';

const DESCRIPTIONS = {
  auto: "Work through one sprint's tickets.",
  waves: 'Plan a sprint of ready tickets, work through it, close it, and repeat.',
};

/** `start`, `stop` and `status` of a fleet that is bound by sprints. */
function loopOperations(mode: Loop): Operation[] {
  const named = (verb: string) => ({ name: `fleet_${mode}_${verb}`, command: `fleet ${mode}-${verb}` });
  const start = defineOperation({
    ...endsInFleetOutput,
    ...named('start'),
    description: DESCRIPTIONS[mode],
    input: z.object({
      project: ticketProject,
      sprint: mode === 'auto' ? z.string() : z.string().optional().describe('to finish first'),
      max_concurrent: z.int().min(1).optional(),
      cost_budget_usd: z.number().min(0).optional().describe("0 for no limit; else the fleet's budget"),
      include_stale: z.boolean().optional(),
      allow_unverified: allowUnverified,
    }),
    async handler(values, context) {
      const { sprint, max_concurrent, cost_budget_usd, include_stale, allow_unverified } = values;
      const store = openStore(context.project, { name: values.project });
      const running = latest(context.project, store.name, ['auto', 'waves']);
      if (running && isRunning(context.project.root, running.id))
        throw new UsageError('loop-running', `${running.id} is working through sprints already. Stop it first.`);
      if (sprint && !store.sprints().some(({ id }) => id === sprint)) {
        throw new UsageError(
          'no-sprint',
          `Project ${store.name} has no sprint ${sprint}. Plan one with \`lemnos ticket plan-sprint\`.`,
        );
      }
      const input: FleetInput = {
        mode,
        project: store.name,
        concurrency: max_concurrent,
        allowUnverified: allow_unverified,
        scope: { sprint, includeStale: include_stale },
      };
      const budgetUsd = cost_budget_usd === 0 ? NO_LIMIT : cost_budget_usd;
      const output = await startFleet(input, budgetUsd, { operation: named('start').name, input: values }, context);
      return { ...statusOf(context.project, store.name, mode), ...output };
    },
  });

  const input = z.object({ project: ticketProject });
  const stop = defineOperation({
    ...named('stop'),
    description: `Stop the ${mode} loop.`,
    input,
    async handler({ project: name }, { project }) {
      const run = latest(project, openStore(project, { name }).name, [mode]);
      if (run) await stopRun(project.root, run.id);
      return statusOf(project, name, mode);
    },
    present: presentFields,
  });

  const status = defineOperation({
    ...named('status'),
    description: `How the ${mode} loop stands.`,
    input,
    handler: ({ project: name }, { project }) => statusOf(project, name, mode),
    present: presentFields,
  });
  return [start, stop, status];
}

function latest({ root }: Project, name: string, modes: string[]): RunState | undefined {
  return listRuns(root, 'fleet').find((run) => {
    const input = inputOf(fleetWorkflow, run);
    return input && modes.includes(input.mode) && input.project === name;
  });
}

function statusOf(project: Project, name: string | undefined, mode: Loop) {
  const store = openStore(project, { name });
  const run = latest(project, store.name, [mode]);
  const waves = run ? WAVE.all(run).filter((sprint) => sprint !== null) : [];
  return {
    enabled: isFleetEnabled(project),
    running: run !== undefined && isRunning(project.root, run.id),
    project: store.name,
    sprint: inputOf(fleetWorkflow, run)?.scope.sprint ?? null,
    ...(mode === 'waves' && { wave: waves.at(-1) ?? null, waves_planned: waves.length }),
    stop_reason: run ? stopReason(run) : null,
    budget_usd: run?.budgetUsd === NO_LIMIT ? 0 : (run?.budgetUsd ?? project.config.fleet.budgetUsd),
    spend_usd: run?.usage.costUsd ?? 0,
    ...(run && hasUnknownCost(run.usage) && { cost_unknown: true }),
    needs_human: store.all().flatMap(({ id, blocked, blocker }) => (blocked ? { id, blocker } : [])),
    last_notice: run?.result?.message ?? run?.phase ?? null,
  };
}

function stopReason({ result }: RunState): string | null {
  if (!result) return null;
  if (result.cause === 'budget') return 'BUDGET_EXHAUSTED';
  return result.cause ? 'STOPPED' : 'NOTHING_PLANNABLE';
}

export const loops: Operation[] = [...loopOperations('auto'), ...loopOperations('waves')];
