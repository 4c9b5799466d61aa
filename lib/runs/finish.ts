import { messageOf } from '../base/errors.ts';
import type { Delivery, RunResult } from './events.ts';
import type { Journal } from './journal.ts';
import type { RunState } from './state.ts';
import { Stopped } from './stop.ts';

/** Does the run's work and closes its journal. However the work ends, the journal says so, and there is a result. */
export async function finishRun(journal: Journal, work: () => Promise<Delivery>): Promise<RunResult> {
  try {
    const delivery = await work().catch((error): Delivery => {
      const outcome = error instanceof Stopped ? 'stopped' : 'failed';
      return { outcome, message: messageOf(error), next: nextAfter(error, journal.state.id) };
    });
    const result = resultOf(journal.state, delivery);
    journal.append({ type: 'finished', result });
    return result;
  } finally {
    journal.close();
  }
}

function nextAfter(error: unknown, id: string): string[] | undefined {
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  // Resuming would only meet the same cap.
  if (code === 'attempts-used') return undefined;
  return code === 'budget' ? ['resume', id, '--budget', '<dollars>'] : ['resume', id];
}

function resultOf(state: RunState, delivery: Delivery): RunResult {
  const attempts: Record<string, number> = {};
  for (const { step } of state.turns) attempts[step] = (attempts[step] ?? 0) + 1;
  return {
    runId: state.id,
    workflow: state.start.workflow,
    ...delivery,
    score: delivery.score ?? null,
    files: delivery.files ?? [],
    ...state.usage,
    rounds: [...state.rounds.values()],
    attempts,
    notes: state.notes,
  };
}
