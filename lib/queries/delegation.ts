import type { Project } from '../base/project.ts';
import { truncate } from '../base/text.ts';
import { createEngine } from '../engines/index.ts';
import { installedVersion } from '../engines/programs.ts';
import { liveLine } from '../runs/describe.ts';
import { findRun, statusOf } from '../runs/history.ts';
import { toSpendFields } from '../runs/spend.ts';
import { DELEGATION_REPORT, delegateWorkflow } from '../workflows/delegate.ts';
import { inputOf } from '../workflows/workflow.ts';

const MAX_TEXT_CHARS = 5000;
const MAX_FILE_DIFFS = 20;

/** The report on a delegated task, whether it is running or has ended. */
export function reportOn(root: string, id: string) {
  const isRunning = statusOf(root, findRun(root, id)) === 'running';
  const state = findRun(root, id);
  const { directory, note, sessionId } = inputOf(delegateWorkflow, state) ?? {};
  const common = { run_id: state.id, directory, agent_used: state.turns.at(-1)?.agent, note };
  if (isRunning) {
    const next = 'Call again with action "status", this run_id and this directory.';
    return { status: 'running', ...common, progress: liveLine(state), next };
  }

  const { result } = state;
  const report = DELEGATION_REPORT.in(state);
  const passed = result?.outcome === 'passed';
  const error = passed ? undefined : (result?.message ?? 'The process that ran it was killed.');
  const stopped = result?.outcome === 'stopped';
  return {
    status: passed ? 'completed' : report?.timedOut ? 'timeout' : stopped ? 'stopped' : 'error',
    ...common,
    exit_code: passed ? 0 : 1,
    text: truncate(result?.report ?? '', MAX_TEXT_CHARS),
    tool_calls: report?.toolCalls ?? 0,
    files_changed: report?.changes?.length ?? null,
    tool_results: report?.lastToolCalls ?? [],
    file_diffs: report?.changes?.slice(0, MAX_FILE_DIFFS) ?? [],
    session: report?.sessionId ? { id: report.sessionId } : undefined,
    session_id: report?.sessionId ?? sessionId,
    ...toSpendFields(state.usage),
    error,
    errors: error ? [error] : [],
  };
}

/** Whether opencode is installed, and the agents that it offers. */
export async function surveyOpencode(project: Project) {
  const available = (await installedVersion(project.config.engine.command ?? ['opencode'], project.root)) !== undefined;
  const engine = createEngine(project);
  const catalog = available ? await engine.catalog().finally(() => engine.close()) : undefined;
  const agents = catalog?.agents.map(({ name }) => name) ?? [];
  // The surest sign of oh-my-opencode is its main agent.
  const hasPlugin = agents.some((name) => /sisyphus/i.test(name));
  return { opencode_available: available, agents, oh_my_opencode_installed: hasPlugin };
}
