import type { Config } from '../base/config-schema.ts';
import { type Activity, EngineError } from '../engines/engine.ts';

/** Calls `expire` when a turn makes no progress for too long, or takes too long in all. */
export function startWatchdog({ stallMinutes, turnMinutes }: Config['timeouts'], expire: (error: EngineError) => void) {
  let last: Activity = { text: 'none', waiting: false };
  const fail = (cause: string) => expire(new EngineError('failed', `${cause}. Last activity: ${last.text}`));
  const cap = setTimeout(
    () => fail(`The turn took over ${turnMinutes} minutes (timeouts.turnMinutes)`),
    turnMinutes * 60_000,
  );
  const stall = setTimeout(() => {
    if (!last.waiting) fail(`The turn made no progress for ${stallMinutes} minutes (timeouts.stallMinutes)`);
  }, stallMinutes * 60_000);
  return {
    feed(activity: Activity): void {
      last = activity;
      stall.refresh();
    },
    stop(): void {
      clearTimeout(cap);
      clearTimeout(stall);
    },
  };
}
