import { setTimeout as sleep } from 'node:timers/promises';

// Time limits that count only the time in which this process runs. After Ctrl-Z or a laptop's sleep, a plain timer
// would fire at once, and blame the delay on whatever it was timing.

const TICK_MS = 200;
/** A longer gap between two readings means that the process was suspended, and counts as this much. */
const MAX_GAP_MS = 2 * TICK_MS;

/** Returns a function that gives the milliseconds since this call. Read it at least every 200 ms. */
export function startStopwatch(): () => number {
  let elapsed = 0;
  let lastReading = performance.now();
  return () => {
    const now = performance.now();
    elapsed += Math.min(now - lastReading, MAX_GAP_MS);
    lastReading = now;
    return elapsed;
  };
}

export interface Timer {
  /** Counts from zero again, even after the timer has expired. */
  restart(): void;
  cancel(): void;
}

/** Calls `expire` after `ms`. The timer does not keep the process alive. */
export function startTimer(ms: number, expire: () => void): Timer {
  let elapsed = startStopwatch();
  let cancelled = false;
  const ticks = setTimeout(() => (elapsed() < ms ? ticks.refresh() : expire()), Math.min(ms, TICK_MS)).unref();
  return {
    restart() {
      elapsed = startStopwatch();
      if (!cancelled) ticks.refresh();
    },
    cancel() {
      cancelled = true;
      clearTimeout(ticks);
    },
  };
}

/** Like `AbortSignal.timeout`. */
export function timeoutSignal(ms: number): AbortSignal {
  const controller = new AbortController();
  startTimer(ms, () => controller.abort(new DOMException('The operation timed out.', 'TimeoutError')));
  return controller.signal;
}

/** Waits until a time of day, which unlike a limit comes nearer while the process is suspended. */
export async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < time)
    await sleep(Math.min(time - Date.now(), 1000), undefined, { signal }).catch(() => signal.throwIfAborted());
}
