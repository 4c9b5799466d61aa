import { timeoutSignal } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import { truncate } from '../base/text.ts';
import { agentDefinitions } from '../engines/agent-definitions.ts';
import type { Agent, ToolCall } from '../engines/engine.ts';
import { type FileChange, fileChanges } from '../repo/diff.ts';
import { openCheckout } from '../repo/git.ts';
import { holdTrees, releaseTrees } from '../repo/held-trees.ts';
import { snapshot } from '../repo/snapshot.ts';
import { takeTurnWithFallback } from '../runs/fallback.ts';
import { resultOfError } from '../runs/finish.ts';
import { Key } from '../runs/key.ts';
import type { Run } from '../runs/run.ts';
import type { Workflow } from './workflow.ts';

const MAX_TOOL_RESULTS = 10;
const MAX_TOOL_CHARS = 500;
export const DELEGATION_REPORT = new Key<DelegationReport>('account');

export interface DelegateInput {
  prompt: string;
  directory: string;
  sessionId?: string;
  timeoutSeconds: number;
  /** For whoever asked. */
  note?: string;
}

/** What the agent did, as code saw it. */
export interface DelegationReport {
  sessionId?: string;
  timedOut: boolean;
  toolCalls: number;
  lastToolCalls: ToolCall[];
  /** Absent outside a git repository. */
  changes?: FileChange[];
}

/** One turn of opencode for another agent, with no gate: within the budget, journaled, and stoppable. */
export const delegateWorkflow: Workflow<DelegateInput> = {
  name: 'delegate',
  version: 1,
  async run(run, input) {
    const checkout = await openCheckout(input.directory).catch(() => undefined);
    const before = checkout && (await snapshot(checkout));
    if (checkout && before) await holdTrees(checkout, run.state.id, [before]);
    const report: DelegationReport = { sessionId: input.sessionId, timedOut: false, toolCalls: 0, lastToolCalls: [] };
    const deadline = timeoutSignal(input.timeoutSeconds * 1000);
    try {
      const { reply, error } = await work(run, input, report, deadline);
      return error ? { outcome: 'failed', message: error } : { outcome: 'passed', message: 'Done.', report: reply };
    } catch (error) {
      report.timedOut = error === deadline.reason;
      const message = report.timedOut ? `Stopped after ${input.timeoutSeconds} s. Raise timeout.` : messageOf(error);
      return { outcome: resultOfError(error, run.state.id).outcome, message };
    } finally {
      if (checkout && before) {
        report.changes = await fileChanges(checkout, { from: before, to: await snapshot(checkout), ignoring: [] });
        await releaseTrees(checkout, run.state.id);
      }
      run.record(DELEGATION_REPORT, report);
    }
  },
};

function work(
  { context, project, agentsByRole, signal }: Run,
  input: DelegateInput,
  report: DelegationReport,
  deadline: AbortSignal,
) {
  const agent = agentsByRole.agent as Agent;
  const timeouts = { ...project.config.timeouts, turnMinutes: input.timeoutSeconds / 60 + 1 };
  const delegated: typeof context = {
    ...context,
    project: { root: input.directory, config: { ...project.config, timeouts } },
    signal: AbortSignal.any([signal, deadline]),
    onActivity: ({ sessionId }) => Object.assign(report, { sessionId }),
  };
  return takeTurnWithFallback(delegated, {
    key: 'delegate',
    step: 'delegate',
    label: 'delegate',
    attempt: 1,
    agent,
    access: agentDefinitions(project.root, project.config).find(({ name }) => name === agent.name)?.access ?? 'write',
    prompt: input.prompt,
    sessionId: input.sessionId,
    onToolCall({ tool, input: given, output }) {
      const short = (text: string) => truncate(text, MAX_TOOL_CHARS);
      const json = JSON.stringify(given ?? null);
      const call = { tool, input: json.length > MAX_TOOL_CHARS ? short(json) : given, output: short(output) };
      report.toolCalls++;
      report.lastToolCalls = [...report.lastToolCalls, call].slice(-MAX_TOOL_RESULTS);
    },
  });
}
