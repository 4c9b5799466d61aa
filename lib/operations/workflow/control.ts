import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { requireEnabled } from '../../fleet/scheduler/control.ts';
import { fleetWorkflow } from '../../fleet/scheduler/workflow.ts';
import { registrationOf } from '../../registry.ts';
import { decisionOn } from '../../runs/decisions.ts';
import { findRun, findRunId, isRunning, isSuperseded, listRuns, runningIds, stopRuns } from '../../runs/history.ts';
import type { RunState } from '../../runs/state.ts';
import { endsInFleetOutput, type FleetOutput, runFleet } from '../fleet/running.ts';
import { defineOperation } from '../operation.ts';
import { budget, endsInStops, runWorkflow } from './running.ts';

export const resume = defineOperation({
  ...endsInFleetOutput,
  terminalOnly: true,
  name: 'orch_resume',
  command: 'resume',
  description: 'Go on with a run that was stopped, killed or failed. No finished turn is paid for again.',
  input: z.object({
    run: z.string().optional().describe('its id, or part of it; else the latest unfinished run'),
    budget,
  }),
  positional: ['run'],
  handler({ run, budget: budgetUsd }, context): FleetOutput | Promise<FleetOutput> {
    const { root } = context.project;
    const state = run ? findRun(root, run) : latestToResume(root);
    const result = state.finalResult;
    if (result) return { ...result, notes: [...result.notes, 'This run had already ended, so nothing was done.'] };
    const start = { ...state.start, budgetUsd };
    const registration = registrationOf(state);
    if (registration.resume === 'elsewhere')
      throw new UsageError('not-resumable', `${state.id} is ${registration.advice}`);
    const { workflow } = registration;
    if (registration.resume === 'here') return runWorkflow(workflow, start, context, { runId: state.id });
    if (workflow === fleetWorkflow) requireEnabled(context.project);
    const again = { operation: 'orch_resume', input: { run: state.id, budget: budgetUsd } };
    return runFleet({ workflow, start, runId: state.id, again }, context);
  },
});

export const stop = defineOperation({
  name: 'workflow_stop',
  command: 'stop',
  description: 'Stop a run and its agents. It can be resumed.',
  input: z.object({ run: z.string().optional().describe('its id, or part of it; else every run that is going') }),
  positional: ['run'],
  handler: ({ run }, { project: { root } }) => stopRuns(root, run ? [findRunId(root, run)] : runningIds(root)),
  ...endsInStops,
});

/** The latest unfinished run that no later run of the same workflow and subject has superseded, or else the latest. */
function latestToResume(root: string): RunState {
  const runs = listRuns(root).filter((run) => registrationOf(run).resume !== 'elsewhere' && !decisionOn(root, run.id));
  const open = runs.find((run) => !run.finalResult && !isRunning(root, run.id) && !isSuperseded(run, runs));
  const chosen = open ?? runs[0];
  if (!chosen)
    throw new UsageError('no-runs', 'There is no run to resume. Start one with `lemnos task` or `lemnos orch`.');
  return chosen;
}
