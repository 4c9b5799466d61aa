import { startTimer } from '../base/clock.ts';
import type { Config } from '../base/config-schema.ts';
import { type Activity, EngineError } from '../engines/engine.ts';

/** Calls `expire` when a turn makes no progress for too long, or takes too long in all. */
export function startWatchdog({ stallMinutes, turnMinutes }: Config['timeouts'], expire: (error: EngineError) => void) {
  let last: Activity = { text: 'none', waiting: false };
  const fail = (cause: string) => expire(new EngineError('failed', `${cause}. Last activity: ${last.text}`));
  const cap = startTimer(turnMinutes * 60_000, () =>
    fail(`The turn took over ${turnMinutes} minutes (timeouts.turnMinutes)`),
  );
  const stall = startTimer(stallMinutes * 60_000, () => {
    if (!last.waiting) fail(`The turn made no progress for ${stallMinutes} minutes (timeouts.stallMinutes)`);
  });
  return {
    feed(activity: Activity): void {
      last = activity;
      stall.restart();
    },
    stop(): void {
      cap.cancel();
      stall.cancel();
    },
  };
}
