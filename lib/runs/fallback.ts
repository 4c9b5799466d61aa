import { setTimeout as sleep } from 'node:timers/promises';
import { plural } from '../base/text.ts';
import { EngineError } from '../engines/engine.ts';
import type { TurnRecord } from './state.ts';
import { type RunContext, type TurnRequest, takeTurn } from './turn.ts';

/** Gives the turn to the first of the agent and its fallbacks whose provider answers, and waits while none does. */
export async function takeTurnWithFallback(context: RunContext, request: TurnRequest): Promise<TurnRecord> {
  const { project, journal, signal } = context;
  const { firstWaitSeconds, maxWaits } = project.config.outage;
  const candidates = [request.agent, ...(request.agent.fallbacks ?? [])];
  for (let waits = 0; ; waits++) {
    let cause: string | undefined;
    for (const [index, candidate] of candidates.entries()) {
      const turn = await takeTurn(context, {
        ...request,
        agent: { ...candidate, fallbacks: candidates.slice(index + 1) },
      });
      cause = turn.unavailable;
      if (cause === undefined) return turn;
    }
    if (waits === maxWaits) {
      const advice = `Gave up after ${plural(waits, 'wait')} (outage.maxWaits). Resume later, or list a fallback.`;
      throw new EngineError('set-up', `${cause?.replace(/\.$/, '')}. ${advice}`);
    }
    const seconds = firstWaitSeconds * 2 ** waits;
    journal.append({ type: 'working', label: `waiting ${seconds} s for the provider` });
    await sleep(seconds * 1000, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
