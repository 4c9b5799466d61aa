// Checks that run side by side can fail each other, by sharing a port, a database or the processor.

import { AsyncLocalStorage } from 'node:async_hooks';
import type { Execution } from './execute.ts';
import { idsOf } from './reports/test-case.ts';

/** After this many green runs and no flaky one, a red command is retried once instead of twice. */
const GREEN_RUNS_TO_TRUST = 10;

type Execute = () => Promise<Execution>;
type Accepts = (execution: Execution) => boolean;

const scope = new AsyncLocalStorage<CheckLimit>();
const pausing = new AsyncLocalStorage<true>();

/** Puts the checks that `work` runs, however deep, under `limit`. */
export function withCheckLimit<T>(limit: CheckLimit, work: () => T): T {
  return scope.run(limit, work);
}

/** Executes a check once there is room for it. */
export function executeWithinLimit(command: string, execute: Execute, signal: AbortSignal): Promise<Execution> {
  return scope.getStore()?.withinLimit(command, execute, signal) ?? execute();
}

/** Executes a red check again, while no other runs. */
export function retryAlone(command: string, execute: Execute, accepts: Accepts, signal: AbortSignal) {
  return scope.getStore()?.alone(command, execute, accepts, signal) ?? execute();
}

/** Whether a reliable check has failed alone in just this way. It is not worth holding up all others for again. */
export function isKnownFailure(command: string, execution: Execution): boolean {
  return scope.getStore()?.isKnownFailure(command, execution) ?? false;
}

/** Starts no check but those of `work` until it ends, so that a retry at its end finds the others finished. */
export function pausingOtherChecks<T>(work: () => Promise<T>): Promise<T> {
  return scope.getStore()?.pausingOthers(work) ?? work();
}

/** Limits how many checks run at once, first come first served. The limit is halved whenever one passes only alone. */
export class CheckLimit {
  #limit: number;
  #running = 0;
  #started = 0;
  #mostAtOnce = 0;
  #isRunningAlone = false;
  #pauses = 0;
  readonly #waiting: { alone: boolean; isPausing: boolean; start(): void }[] = [];
  readonly #greenRuns = new Map<string, number>();
  readonly #flaky = new Set<string>();
  /** How checks have failed with no other running. */
  readonly #realFailures = new Set<string>();
  readonly #note: (text: string) => void;

  constructor(limit: number | undefined, note: (text: string) => void) {
    this.#limit = limit ?? Number.POSITIVE_INFINITY;
    this.#note = note;
  }

  async withinLimit(command: string, execute: Execute, signal: AbortSignal): Promise<Execution> {
    const execution = await this.#run(false, signal, async () => {
      const [others, started] = [this.#running - 1, this.#started];
      return { ...(await execute()), overlapped: others > 0 || this.#started > started };
    });
    if (execution.exitCode === 0) this.#greenRuns.set(command, (this.#greenRuns.get(command) ?? 0) + 1);
    return execution;
  }

  alone(command: string, execute: Execute, accepts: Accepts, signal: AbortSignal): Promise<Execution> {
    return this.#run(true, signal, async () => {
      let execution = await execute();
      // Among the many runs of a fleet, a flaky check is now and then red twice.
      if (!accepts(execution) && !execution.timedOut && !this.#isTrusted(command)) execution = await execute();
      if (accepts(execution)) this.#passedOnlyAlone(command);
      else this.#realFailures.add(failureOf(command, execution));
      return execution;
    });
  }

  isKnownFailure(command: string, execution: Execution): boolean {
    return this.#isTrusted(command) && this.#realFailures.has(failureOf(command, execution));
  }

  async pausingOthers<T>(work: () => Promise<T>): Promise<T> {
    this.#pauses++;
    try {
      return await pausing.run(true, work);
    } finally {
      this.#pauses--;
      this.#startWaiting();
    }
  }

  #isTrusted(command: string): boolean {
    return !this.#flaky.has(command) && (this.#greenRuns.get(command) ?? 0) >= GREEN_RUNS_TO_TRUST;
  }

  #passedOnlyAlone(command: string): void {
    this.#flaky.add(command);
    const atOnce = Math.min(this.#limit, this.#mostAtOnce);
    if (atOnce < 2) return;
    this.#limit = Math.floor(atOnce / 2);
    this.#note(
      `\`${command}\` failed, and then passed alone, so fewer checks ran at once from then on. If it needs a port or a database to itself, set fleet.checksAtOnce to 1.`,
    );
  }

  async #run<T>(alone: boolean, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    await this.#acquire(alone, signal);
    try {
      return await work();
    } finally {
      this.#running--;
      this.#isRunningAlone = false;
      this.#startWaiting();
    }
  }

  #acquire(alone: boolean, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const giveUp = () => {
        this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
        reject(signal.reason);
        this.#startWaiting();
      };
      const start = () => {
        signal.removeEventListener('abort', giveUp);
        resolve();
      };
      const waiter = { alone, isPausing: pausing.getStore() ?? false, start };
      signal.addEventListener('abort', giveUp, { once: true });
      this.#waiting.push(waiter);
      this.#startWaiting();
    });
  }

  #startWaiting(): void {
    for (const next of this.#waiting.filter(({ isPausing }) => isPausing || this.#pauses === 0)) {
      if (this.#isRunningAlone || this.#running >= (next.alone ? 1 : this.#limit)) return;
      this.#waiting.splice(this.#waiting.indexOf(next), 1);
      this.#isRunningAlone = next.alone;
      this.#mostAtOnce = Math.max(this.#mostAtOnce, ++this.#running);
      this.#started++;
      next.start();
    }
  }
}

/** What tells one failure from another: the failed tests, or else the output without its times and counts. */
function failureOf(command: string, { results, output }: Execution): string {
  const failed = [...idsOf(results?.cases, 'failed')];
  return JSON.stringify([command, failed.length ? failed.sort() : output.replace(/\d+/g, '')]);
}
