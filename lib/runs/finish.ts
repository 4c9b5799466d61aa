import { printStack } from '../base/debug.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import type { RunResult, WorkflowResult } from './events.ts';
import type { Journal } from './journal.ts';
import { WaitsForAnswer } from './questions.ts';
import { type RunState, unpricedTokens } from './state.ts';
import { Stopped } from './stop.ts';

/**
 * Does the run's work and closes its journal. However the work ends, the journal says so, and there is a result.
 * Only bad input that shows before anything is spent is thrown, as it would have been had it shown sooner.
 */
export async function finishRun(journal: Journal, work: () => Promise<WorkflowResult>): Promise<RunResult> {
  const { state } = journal;
  let refusal: UsageError | undefined;
  try {
    const ending = await work().catch((error) => {
      if (error instanceof UsageError && state.spending.length === 0) refusal = error;
      return resultOfError(error, state.id);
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

function resultOf(state: RunState, result: WorkflowResult): RunResult {
  const attempts: Record<string, number> = {};
  for (const { step } of state.turns) attempts[step] = (attempts[step] ?? 0) + 1;
  return {
    runId: state.id,
    workflow: state.start.workflow,
    ...result,
    score: result.score ?? null,
    files: result.files ?? [],
    ...state.usage,
    unpricedTokens: unpricedTokens(state.spending),
    rounds: [...state.rounds.values()],
    attempts,
    notes: state.notes,
  };
}
