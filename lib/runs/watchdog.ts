import { startTimer } from '../base/clock.ts';
import type { Config } from '../base/config-schema.ts';
import { type Activity, EngineError } from '../engines/engine.ts';

/** A model is slow when its answers take longer than this on average: 300 tokens, at 15 a second. */
const SLOW_ANSWER_MS = 20_000;

/** How fast the model of one turn answers, leaving out the time of its tools. */
export class Pace {
  #answers = 0;
  #totalMs = 0;
  /** Undefined while a tool runs. */
  #askedAt: number | undefined;

  get isSlow(): boolean {
    return this.#totalMs > this.#answers * SLOW_ANSWER_MS;
  }

  see({ waiting }: Activity, now: number): void {
    if (waiting && this.#askedAt !== undefined) {
      this.#answers++;
      this.#totalMs += now - this.#askedAt;
    }
    this.#askedAt = waiting ? undefined : (this.#askedAt ?? now);
  }
}

/**
 * Calls `expire` when a turn makes no progress for too long, or takes too long in all. A slow model gets `slowFactor`
 * times both limits, and one whose writing cannot be seen that many times the first.
 */
export function startWatchdog(
  { stallMinutes, turnMinutes, slowFactor }: Config['timeouts'],
  expire: (error: EngineError) => void,
) {
  let last: Activity = { text: 'none', waiting: false };
  const pace = new Pace();

  function startLimit(minutes: number, isExtended: () => boolean, reach: (length: string) => void) {
    let periods = 0;
    const timer = startTimer(minutes * 60_000, () => {
      if (++periods < slowFactor && isExtended()) timer.restart();
      else reach(`${periods > 1 ? `${periods} times ` : ''}${minutes} minutes`);
    });
    return {
      cancel: timer.cancel,
      restart() {
        periods = 0;
        timer.restart();
      },
    };
  }

  const fail = (cause: string) =>
    expire(new EngineError(last.retrying ? 'outage' : 'failed', `${cause}. Last activity: ${last.text}`));
  const cap = startLimit(
    turnMinutes,
    () => pace.isSlow,
    (length) => fail(`The turn took over ${length} (timeouts.turnMinutes)`),
  );
  const stall = startLimit(
    stallMinutes,
    () => pace.isSlow || last.unseen === true,
    (length) => last.waiting || fail(`The turn made no progress for ${length} (timeouts.stallMinutes)`),
  );
  return {
    feed(activity: Activity): void {
      last = activity;
      pace.see(activity, performance.now());
      stall.restart();
    },
    stop(): void {
      cap.cancel();
      stall.cancel();
    },
  };
}
