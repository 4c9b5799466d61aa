import type { PublicConfig } from './base/config-type.ts';
import { type ContextOptions, createContext } from './operations/context.ts';
import { callOperation } from './operations/table.ts';
import type { Overview } from './queries/overview.ts';
import type { RunResult } from './runs/events.ts';
import type { Accepted } from './workflows/orch/accept.ts';
import type { Undone } from './workflows/undo/undo.ts';

export { LemnosError, UsageError } from './base/errors.ts';
export type { Operation, Progress } from './operations/operation.ts';
export { loadOperations } from './operations/table.ts';
export type { Overview } from './queries/overview.ts';
export type { EvidenceSummary, Issue, Outcome, Question, RequirementVerdict, Round, RunResult } from './runs/events.ts';

export type { Notice } from './runs/notices.ts';

export type { Verdict, WorkflowApi, WorkflowFunction } from './workflows/own/api.ts';

export type { Accepted, Undone };

export type Config = PublicConfig;

export type Options = Omit<ContextOptions, 'chat'>;

interface Budgeted {
  /** Dollars, instead of the configured budget. */
  budget?: number;
}

/** Lemnos on one project. Bad input rejects with a `UsageError`; a run that began always resolves to its result. */
export function createLemnos(options: Options = {}) {
  const call = async <Output = unknown>(operation: string, input: object = {}): Promise<Output> => {
    const output = await callOperation(operation, input, createContext(options));
    // Just what `--json` prints: a listed ticket, for one, is read whole only when it is serialised.
    return JSON.parse(JSON.stringify(output ?? null));
  };
  return {
    /** Any operation, by its tool name: `call('task_create', { title })`. */
    call,
    quick: (input: { text: string; coder?: string; reviewer?: string } & Budgeted) => call<RunResult>('quick', input),
    task: (input: { text: string; revise?: string } & Budgeted) => call<RunResult>('auto_task', input),
    plan: (input: { task: string; planner?: string; reviewer?: string; revise?: string } & Budgeted) =>
      call<RunResult>('auto_plan', input),
    orch: (
      input: {
        task: string;
        coder?: string;
        reviewer?: string;
        plan?: boolean;
        fresh?: boolean;
        revise?: string;
      } & Budgeted,
    ) => call<RunResult>('orch', input),
    feature: (input: { text: string; revise?: string } & Budgeted) => call<RunResult>('auto_feature', input),
    decompose: (input: { feature: string; planner?: string } & Budgeted) => call<RunResult>('feature_decompose', input),
    run: (input: { name: string; text?: string } & Budgeted) => call<RunResult>('workflow_run', input),
    resume: (input: { run?: string } & Budgeted = {}) => call<RunResult>('orch_resume', input),
    answer: (input: { text: string; run?: string } & Budgeted) => call<RunResult>('orch_answer', input),
    auto: (input: { goal: string; approve?: boolean } & Budgeted) => call<RunResult>('auto_run', input),
    stop: (input: { run?: string } = {}) => call<{ stopped: string[]; stopping: string[] }>('workflow_stop', input),
    accept: (input: { task?: string } = {}) => call<Accepted>('workflow_accept', input),
    undo: (input: { run?: string } = {}) => call<Undone>('workflow_undo', input),
    status: () => call<Overview>('workflow_status'),
  };
}
