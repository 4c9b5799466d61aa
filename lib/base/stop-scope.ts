import { AsyncLocalStorage } from 'node:async_hooks';
import { setMaxListeners } from 'node:events';

const scope = new AsyncLocalStorage<AbortSignal>();

/** Lets `signal` reach the git commands that `work` starts, however deep, without being passed to each. */
export function withStopSignal<T>(signal: AbortSignal, work: () => T): T {
  // Each running command listens, and there may be more of them than Node allows without a warning.
  setMaxListeners(0, signal);
  return scope.run(signal, work);
}

/** The signal of the innermost `withStopSignal` around the caller. */
export function currentStopSignal(): AbortSignal | undefined {
  return scope.getStore();
}
