import { printStack } from '../base/debug.ts';
import { adviceOf, messageOf, UsageError } from '../base/errors.ts';
import { NO_LIMIT } from './budget.ts';
import type { RunResult, RunStart, WorkflowResult } from './events.ts';
import type { Journal } from './journal.ts';
import { WaitsForAnswer } from './questions.ts';
import { sandboxingOf } from './sandboxing.ts';
import { hasUnknownCost } from './spend.ts';
import type { RunState } from './state.ts';
import { Stopped } from './stop.ts';

const IDLE_BUDGET = 'No turn reported a cost, so the budget in dollars limited nothing. maxTokens is the cap.';

/**
 * Does the run's work and closes its journal. However the work ends, the journal says so, and there is a result.
 * Only bad input that shows before anything is spent is thrown, as it would have been had it shown sooner.
 */
export async function finishRun(
  journal: Journal,
  work: () => Promise<WorkflowResult>,
  filesSoFar?: () => Promise<string[] | undefined>,
): Promise<RunResult> {
  const { state } = journal;
  let refusal: UsageError | undefined;
  try {
    const ending = await work().catch(async (error) => {
      if (error instanceof UsageError && state.spending.length === 0) refusal = error;
      // Whatever ended the run may keep git from listing the files too, and is what the user needs to hear.
      return { ...resultOfError(error, state.id), files: await filesSoFar?.().catch(() => undefined) };
    });
    const result = resultOf(state, ending);
    journal.append({ type: 'finished', result });
    if (refusal) throw refusal;
    return result;
  } finally {
    journal.close();
  }
}

/** How a run ends when its work throws. */
export function resultOfError(error: unknown, runId: string): WorkflowResult {
  if (!(error instanceof Stopped)) printStack(error);
  const cause = error instanceof Error && 'code' in error ? String(error.code) : 'unexpected';
  return {
    outcome: error instanceof Stopped ? 'stopped' : 'failed',
    message: messageOf(error),
    ...adviceOf(error),
    cause,
    questions: error instanceof WaitsForAnswer ? error.questions : undefined,
    next: nextAfter(cause, runId),
  };
}

function nextAfter(code: string, id: string): string[] | undefined {
  // Resuming would only meet the same cap.
  if (code === 'attempts-used') return undefined;
  if (code === 'question') return ['answer', '<text>', '--run', id];
  return code === 'budget' ? ['resume', id, '--budget', '<dollars>'] : ['resume', id];
}

/** A next command that repeats the run's own also repeats the agents and models that the user named for it. */
function withChosenAgents(next: string[], { workflow, roles }: RunStart): string[] {
  if (next[0] !== workflow) return next;
  const maker = (roles.coder ?? roles.planner)?.choice;
  const reviewer = roles.reviewer?.choice;
  // Names go by position, so a reviewer's cannot stand alone.
  const lone = roles.coder ? ['--reviewer'] : [roles.planner?.agent];
  const names = [...(reviewer && !maker ? lone : [maker]), reviewer].flatMap((name) => name ?? []);
  return next.toSpliced(2, 0, ...names);
}

function resultOf(state: RunState, result: WorkflowResult): RunResult {
  const { usage, notes, budgetUsd = NO_LIMIT } = state;
  const isBudgetIdle = budgetUsd !== NO_LIMIT && usage.costUsd === 0 && hasUnknownCost(usage);
  const parts = [sandboxingOf(state), ...(result.jobs ?? [])];
  const sandboxNotes = new Set(parts.flatMap(({ sandboxNotes = [] }) => sandboxNotes));
  const attempts: Record<string, number> = {};
  for (const { step } of state.turns) attempts[step] = (attempts[step] ?? 0) + 1;
  return {
    runId: state.id,
    workflow: state.start.workflow,
    ...result,
    next: result.next && withChosenAgents(result.next, state.start),
    alternatives: result.alternatives?.map((command) => withChosenAgents(command, state.start)),
    score: result.score ?? null,
    files: result.files ?? [],
    ...usage,
    unpricedTokens: usage.unpricedTokens ?? 0,
    rounds: [...state.rounds.values()],
    attempts,
    sandboxed: parts.every(({ sandboxed }) => sandboxed),
    notes: [...notes, ...sandboxNotes, ...(isBudgetIdle ? [IDLE_BUDGET] : [])],
  };
}
