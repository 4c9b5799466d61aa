import { sleepUntil } from '../base/clock.ts';
import { asSentence } from '../base/text.ts';
import { type Agent, EngineError } from '../engines/engine.ts';
import { Pauses } from '../engines/pauses.ts';
import type { TurnRecord } from './state.ts';
import { type RunContext, type TurnRequest, takeTurn } from './turn.ts';
import { describeWait, pauseAfter, pauseToAwait, reasonToGiveUp } from './waiting.ts';

/** Gives the turn to the first of the agent and its fallbacks whose provider answers, and waits while none does. */
export async function takeTurnWithFallback(context: RunContext, request: TurnRequest): Promise<TurnRecord> {
  const { project, journal, engine, signal } = context;
  const { outage } = project.config;
  const pauses = engine.pauses ?? new Pauses();
  const candidates = [request.agent, ...(request.agent.fallbacks ?? [])];
  const isAvailable = (agent: Agent) => (pauses.of(agent)?.until ?? 0) <= Date.now();
  const waited = { ms: 0, count: 0 };
  for (;;) {
    const available = candidates.filter(isAvailable);
    for (const [index, agent] of available.entries()) {
      const fallbacks = available.slice(index + 1);
      const turn = await takeTurn(context, { ...request, agent: { ...agent, fallbacks } });
      if (turn.unavailable === undefined) return turn;
      pauses.add(agent, pauseAfter({ cause: turn.unavailable, retryAt: turn.retryAt }, waited, outage, Date.now()));
    }

    // No wait would bring the budget back.
    const exhausted = context.budget.exhausted();
    if (exhausted) throw exhausted;
    const now = Date.now();
    const pause = pauseToAwait(
      candidates.flatMap((agent) => pauses.of(agent) ?? []),
      waited,
      outage,
    );
    const reason = reasonToGiveUp(pause, waited, outage, now);
    if (reason) throw new EngineError('set-up', `${asSentence(pause.cause)} ${reason}`);
    if (pause.until > now) journal.append({ type: 'working', label: describeWait(pause, now) });
    await sleepUntil(pause.until, signal);
    waited.ms += Date.now() - now;
    // Another job may have made the pause longer, and that is still the same wait.
    if (!pause.isWindow && candidates.some(isAvailable)) waited.count++;
  }
}
