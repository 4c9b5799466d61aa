import { startTimer } from '../base/clock.ts';

/** Gives `work` a signal that also fires after `ms`. Undefined when the work was cut short by that. */
export async function withinTime<T>(
  ms: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  // Not AbortSignal.timeout: inside AbortSignal.any, Node 20 may collect it before it fires.
  const limit = new AbortController();
  const timer = startTimer(ms, () => limit.abort());
  try {
    return await work(AbortSignal.any([outer, limit.signal]));
  } catch (error) {
    if (outer.aborted || !limit.signal.aborted) throw error;
    return undefined;
  } finally {
    timer.cancel();
  }
}
