import * as z from 'zod';
import { runOverview } from '../../queries/overview.ts';
import { liveLine, summarize } from '../../runs/describe.ts';
import { findRun, waitForRun } from '../../runs/history.ts';
import { startInBackground } from '../background.ts';
import { defineOperation } from '../operation.ts';
import { budget } from './running.ts';

// A workflow outlasts any client's call timeout, so as a tool it is started, then polled.

const StartInput = z.object({
  workflow: z.enum(['quick', 'task', 'plan', 'orch', 'feature', 'decompose', 'resume', 'answer', 'run']),
  target: z
    .string()
    .min(1)
    .describe(
      "quick, task, feature: the request. plan, orch: a task. decompose: a feature. resume: a run id. answer: what the user said. run: a project's command, and its text",
    ),
  run: z.string().optional().describe('answer: which run, when several wait'),
  agent: z.string().optional().describe('the planner or coder'),
  reviewer: z.string().optional(),
  revise: z.string().optional().describe('what to change in the plan, code, task or feature that target names'),
  no_plan: z.boolean().optional().describe('orch: implement without a plan'),
  budget,
});

export const start = defineOperation({
  name: 'workflow_start',
  command: 'start',
  description: 'Start a workflow in the background, and return its run id at once.',
  input: StartInput,
  positional: ['workflow', 'target...'],
  async handler(input, context) {
    const [operation, own] = operationFor(input);
    return {
      runId: await startInBackground(operation, { ...own, budget: input.budget }, context),
      poll: 'workflow_poll',
    };
  },
  present: ({ runId }, _, formatCommand) => `Started ${runId}. Follow it with: ${formatCommand(['poll', runId])}`,
});

export const poll = defineOperation({
  name: 'workflow_poll',
  command: 'poll',
  description: "A run's status and progress, and its result once it has ended.",
  input: z.object({
    run: z.string().min(1).describe('its id'),
    wait_seconds: z.number().min(0).max(50).default(0).describe('wait this long for it to end'),
  }),
  positional: ['run'],
  async handler({ run, wait_seconds }, { project: { root }, signal }) {
    const { id } = findRun(root, run);
    await waitForRun(root, id, wait_seconds * 1000, signal);
    const state = findRun(root, id);
    const overview = runOverview(root, state);
    // The run may have ended since its journal was read, so the result is read again.
    const result = overview.status === 'running' ? undefined : findRun(root, id).result;
    return { ...overview, progress: liveLine(state), result: result ?? null };
  },
  present: ({ status, progress, result }, _, formatCommand) =>
    result ? summarize(result, formatCommand) : `${status}: ${progress}`,
});

function operationFor({
  workflow,
  target,
  run,
  agent,
  reviewer,
  revise,
  no_plan,
}: z.output<typeof StartInput>): [string, object] {
  switch (workflow) {
    case 'quick':
      return ['quick', { text: target, coder: agent, reviewer }];
    case 'task':
      return ['auto_task', { text: target, revise }];
    case 'feature':
      return ['auto_feature', { text: target, revise }];
    case 'decompose':
      return ['feature_decompose', { feature: target, planner: agent }];
    case 'plan':
      return ['auto_plan', { task: target, planner: agent, reviewer, revise }];
    case 'orch':
      return ['orch', { task: target, coder: agent, reviewer, revise, plan: !no_plan }];
    case 'resume':
      return ['orch_resume', { run: target }];
    case 'answer':
      return ['orch_answer', { text: target, run }];
    case 'run': {
      const [, name, text] = /^\s*(\S*)\s*(.*)$/s.exec(target) ?? [];
      return ['workflow_run', { name, text }];
    }
  }
}
