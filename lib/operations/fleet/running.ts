import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { LemnosError } from '../../base/errors.ts';
import { type FormatCommand, table, truncate } from '../../base/text.ts';
import { isLive, listJobRecords } from '../../fleet/job/records.ts';
import { homeOf } from '../../fleet/repository.ts';
import { requireNoShutdown } from '../../fleet/scheduler/stopping.ts';
import { formatUsage, liveLine, summarize } from '../../runs/describe.ts';
import { EXIT_CODES, type RunResult, type RunStart } from '../../runs/events.ts';
import { findRun, isRunning } from '../../runs/history.ts';
import { noticeReader } from '../../runs/notices.ts';
import { fromSpendFields } from '../../runs/spend.ts';
import type { RunState } from '../../runs/state.ts';
import type { Workflow } from '../../workflows/workflow.ts';
import { startInBackground } from '../background.ts';
import type { Context } from '../operation.ts';
import { runWorkflow } from '../workflow/running.ts';
import { PermissionPrompts, permissionLines } from './permission-prompts.ts';

const REDRAW_MS = 500;

export const allowUnverified = z.boolean().optional().describe('start even though no check is green');

/** A fleet that works on in a process of its own. */
export interface Started {
  runId: string;
  running: true;
  poll: string;
}

export type FleetOutput = RunResult | Started;

export const endsInFleetOutput = {
  present: (output: FleetOutput, _: unknown, formatCommand: FormatCommand) =>
    'outcome' in output
      ? summarize(output, formatCommand)
      : `The fleet goes on in the background, as ${output.runId}. Watch it with ${formatCommand(['fleet', 'jobs'])}, or end it with ${formatCommand(['fleet', 'stop'])}.`,
  exitCode: (output: FleetOutput) => ('outcome' in output ? EXIT_CODES[output.outcome] : 0),
};

export interface FleetCall {
  workflow: Workflow;
  start: RunStart;
  runId?: string;
  /** The operation and input with which a background process repeats this call. */
  again: { operation: string; input: unknown };
}

/** Runs a fleet in the foreground if the host can wait, and otherwise in a process of its own, which a chat follows. */
export async function runFleet({ workflow, start, runId, again }: FleetCall, context: Context): Promise<FleetOutput> {
  requireNoShutdown(context.project);
  if (context.detach) {
    const id = await startInBackground(again.operation, again.input, context);
    return (context.chat && (await follow(id, context))) || { runId: id, running: true, poll: 'fleet_jobs' };
  }

  const home = homeOf(context.project);
  let state: RunState | undefined;
  const timer = setInterval(() => state && context.onProgress({ live: liveLines(home, state) }), REDRAW_MS);
  const quiet: Context = { ...context, onProgress: ({ live: _, ...rest }) => context.onProgress(rest) };
  const onState = (latest: RunState) => {
    state = latest;
  };
  return runWorkflow(workflow, { currentModel: context.currentModel, ...start }, quiet, { runId, onState }).finally(
    () => clearInterval(timer),
  );
}

/** The run's result, or undefined when the user stops watching first. That does not stop the fleet. */
async function follow(id: string, { project, signal, onProgress, chat }: Context): Promise<RunResult | undefined> {
  const home = homeOf(project);
  const newNotices = noticeReader(project.root);
  const look = () => {
    const state = findRun(project.root, id);
    for (const notice of newNotices(state)) onProgress({ notice });
    return state;
  };
  const prompts = new PermissionPrompts(home, chat?.askPerson);
  while (isRunning(project.root, id) && !signal.aborted) {
    prompts.update();
    onProgress({
      live: liveLines(home, look()),
      escHint: 'esc stops watching, /fleet stop ends it',
    });
    await sleep(REDRAW_MS);
  }
  prompts.close();
  if (signal.aborted) return undefined;
  const { result } = look();
  if (!result)
    throw new LemnosError(
      'interrupted',
      `The fleet's process was killed. /orch_resume ${id} goes on from where it was.`,
    );
  return result;
}

/** A fleet's live display: the overall bar with the spend, then a row for each job. */
function liveLines(home: string, state: RunState): string[] {
  const rows = listJobRecords(home)
    .filter((job) => isLive(job) && job.fleet_run_id === state.id)
    .map((job) => [
      job.ticket_id,
      truncate(job.title, 28),
      job.stage ?? '-',
      job.worker ? `${job.phase} on ${job.worker}` : job.phase,
      formatUsage(fromSpendFields(job)),
    ]);
  return [liveLine(state), ...(rows.length ? table(rows).split('\n') : []), ...permissionLines(home)];
}
