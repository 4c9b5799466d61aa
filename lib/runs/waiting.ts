import type { Config } from '../base/config-schema.ts';
import { plural } from '../base/text.ts';
import type { Pause } from '../engines/pauses.ts';
import { LONG_WAIT_MS } from '../engines/provider-failure.ts';

// The rules for how long a step waits for its providers. Times are in milliseconds since 1970.

type Settings = Config['outage'];

/** What a step has waited so far. */
export interface Waited {
  ms: number;
  /** Its waits, leaving out those for a quota window. */
  count: number;
}

/** The pause after a failed turn: twice the last, and at least as long as the provider asks. */
export function pauseAfter(
  { cause, retryAt = 0 }: { cause: string; retryAt?: number },
  { count }: Waited,
  { firstWaitSeconds }: Settings,
  now: number,
): Pause {
  const until = Math.max(retryAt, now + firstWaitSeconds * 1000 * 2 ** count);
  return { until, cause, isWindow: retryAt - now > LONG_WAIT_MS };
}

/** The pause whose end a step waits for, when each of its models has one. */
export function pauseToAwait(pauses: Pause[], { count }: Waited, { maxWaits }: Settings): Pause {
  const inOrder = pauses.toSorted((a, b) => a.until - b.until);
  const window = inOrder.find(({ isWindow }) => isWindow);
  // Short pauses are waited out together, so that each wait gives every model another try.
  const short = inOrder.findLast(({ isWindow }) => !isWindow);
  if (!window || !short) return (window ?? short) as Pause;
  // A fallback that never recovers must not use up the wait for a window.
  return count >= maxWaits || window.until < short.until ? window : short;
}

/** Why the step does not wait for the end of `pause`, and what to do, if that is so. */
export function reasonToGiveUp(pause: Pause, waited: Waited, { maxWaits, maxHours }: Settings, now: number) {
  const advice = `Resume ${pause.isWindow ? `after ${formatTime(pause.until, now)}` : 'later'}, or list a fallback.`;
  const hasWaitsLeft = pause.isWindow ? maxWaits > 0 : waited.count < maxWaits;
  if (!hasWaitsLeft) return `Gave up after ${plural(waited.count, 'wait')} (outage.maxWaits). ${advice}`;
  const isTooLong = waited.ms + pause.until - now > maxHours * 3_600_000;
  return isTooLong ? `The wait would be over ${plural(maxHours, 'hour')} (outage.maxHours). ${advice}` : undefined;
}

export function describeWait({ until }: Pause, now: number): string {
  const length =
    until - now > LONG_WAIT_MS ? `until ${formatTime(until, now)}` : `${Math.ceil((until - now) / 1000)} s`;
  return `waiting ${length} for the provider`;
}

/** The local time, rounded up to the minute, with its date unless that is today. */
function formatTime(time: number, now: number): string {
  const date = new Date(Math.ceil(time / 60_000) * 60_000);
  const clock = date.toTimeString().slice(0, 5);
  return date.toDateString() === new Date(now).toDateString() ? clock : `${clock} on ${date.toDateString()}`;
}
