import { startTimer } from './clock.ts';

/** Rejects with the reason of `signal` as soon as that fires, even when `work` pays no heed to it. */
export function untilAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener('abort', abort, { once: true });
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Gives `work` a signal that fires after `ms`, or with `outer`. Undefined when the time cut the work short. */
export async function withinTime<T>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  // Not AbortSignal.timeout: inside AbortSignal.any, Node 20 may collect it before it fires.
  const limit = new AbortController();
  const timer = startTimer(ms, () => limit.abort());
  try {
    return await work(outer ? AbortSignal.any([outer, limit.signal]) : limit.signal);
  } catch (error) {
    if (outer?.aborted || !limit.signal.aborted) throw error;
    return undefined;
  } finally {
    timer.cancel();
  }
}

/** Like `withinTime`, but it does not wait for work that goes on after its signal. */
export function waitAtMost<T>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  return withinTime(ms, outer, (signal) => untilAborted(signal, () => work(signal)));
}
