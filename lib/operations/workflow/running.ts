import * as z from 'zod';
import type { FormatCommand } from '../../base/text.ts';
import { liveLine, logLine, summarize } from '../../runs/describe.ts';
import { EXIT_CODES, type RunResult, type RunStart } from '../../runs/events.ts';
import type { Stops } from '../../runs/history.ts';
import type { RunState } from '../../runs/state.ts';
import { launch } from '../../workflows/launch.ts';
import type { Workflow } from '../../workflows/workflow.ts';
import type { Context } from '../operation.ts';

export const budget = z.number().min(0).optional().describe('dollars for this run, instead of the configured budget');

/** What every operation that returns a run's result has in common. */
export const endsInResult = {
  terminalOnly: true,
  present: (result: RunResult, _: unknown, formatCommand: FormatCommand) => summarize(result, formatCommand),
  exitCode: ({ outcome }: RunResult) => EXIT_CODES[outcome],
};

export async function startRun<Input>(
  workflow: Workflow<Input>,
  start: Omit<RunStart, 'workflow'> & { input: Input },
  context: Context,
): Promise<RunResult> {
  const currentModel = context.currentModel ?? (await context.chat?.currentModel());
  return runWorkflow(workflow, { workflow: workflow.name, currentModel, ...start }, context);
}

export function runWorkflow(
  workflow: Workflow,
  start: RunStart,
  context: Context,
  { runId, onState }: { runId?: string; onState?(state: RunState): void } = {},
): Promise<RunResult> {
  const { project, signal, chat, onProgress } = context;
  return launch(workflow, start, {
    project,
    signal,
    runId,
    opencode: chat?.engine,
    askPermission: chat?.askPermission,
    askPerson: context.askPerson ?? chat?.askPerson?.bind(chat),
    onNotice: (notice) => onProgress({ notice }),
    onChange(state, event) {
      onState?.(state);
      onProgress({ runId: state.id, live: [liveLine(state)], log: event && logLine(event) });
    },
  });
}

export const endsInStops = {
  present: ({ stopped, stopping }: Stops) =>
    [
      ...stopped.map((id) => `Stopped ${id}.`),
      ...stopping.map((id) => `Asked ${id} to stop, but it has not yet.`),
    ].join('\n') || 'Nothing is running.',
  exitCode: ({ stopping }: Stops) => (stopping.length ? 1 : 0),
};
