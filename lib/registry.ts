import { evalWorkflow } from './eval/workflow.ts';
import { autoWorkflow } from './fleet/auto/workflow.ts';
import { JOB } from './fleet/job/keys.ts';
import { fleetWorkflow } from './fleet/scheduler/workflow.ts';
import type { RunState } from './runs/state.ts';
import { decomposeWorkflow } from './workflows/decompose.ts';
import { delegateWorkflow } from './workflows/delegate.ts';
import { featureWorkflow } from './workflows/feature.ts';
import { orchWorkflow } from './workflows/orch/workflow.ts';
import { ownWorkflow } from './workflows/own/workflow.ts';
import { planWorkflow } from './workflows/plan/workflow.ts';
import { reviewWorkflow } from './workflows/review/workflow.ts';
import { reviseWorkflow } from './workflows/revise.ts';
import { taskWorkflow } from './workflows/task.ts';
import type { RunKind, Workflow } from './workflows/workflow.ts';

/** A kind of run, and how `lemnos resume` treats it. */
export type Registration =
  { resume: 'here' | 'as-fleet'; workflow: Workflow } | { resume: 'elsewhere'; workflow: RunKind; advice: string };

const REGISTRY: Registration[] = [
  { workflow: taskWorkflow, resume: 'here' },
  { workflow: planWorkflow, resume: 'here' },
  { workflow: orchWorkflow, resume: 'here' },
  { workflow: featureWorkflow, resume: 'here' },
  { workflow: reviseWorkflow, resume: 'here' },
  { workflow: decomposeWorkflow, resume: 'here' },
  { workflow: reviewWorkflow, resume: 'here' },
  { workflow: ownWorkflow, resume: 'here' },
  { workflow: evalWorkflow, resume: 'here' },
  { workflow: fleetWorkflow, resume: 'as-fleet' },
  { workflow: autoWorkflow, resume: 'as-fleet' },
  { workflow: JOB, resume: 'elsewhere', advice: 'a job of the fleet. `lemnos fleet run` goes on with it.' },
  {
    workflow: delegateWorkflow,
    resume: 'elsewhere',
    advice: 'a delegated task. The action "session" of the opencode tool goes on with it.',
  },
];

export function registrationOf({ start: { workflow: name } }: RunState): Registration {
  const advice = `a run of "${name}", which this Lemnos does not know. Upgrade to resume it.`;
  return REGISTRY.find(({ workflow }) => workflow.name === name) ?? { workflow: { name }, resume: 'elsewhere', advice };
}
