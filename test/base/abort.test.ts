import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { untilAborted, waitAtMost, withinTime } from '../../lib/base/abort.ts';

const never = () => new Promise(() => {});

test('work that pays no heed to its signal is left, and none begins after the signal', async () => {
  const stop = new AbortController();
  const waiting = untilAborted(stop.signal, never);
  stop.abort(new Error('Stopped.'));
  await expect(waiting).rejects.toThrow('Stopped.');

  const work = vi.fn(never);
  await expect(untilAborted(stop.signal, work)).rejects.toThrow('Stopped.');
  expect(work).not.toHaveBeenCalled();
});

test('work that ends leaves no listener on a signal that lives on', async () => {
  const { signal } = new AbortController();
  expect(await untilAborted(signal, async () => 1)).toBe(1);
  await expect.poll(() => getEventListeners(signal, 'abort')).toEqual([]);
});

test('the end of the time is no error, but a stop is', async () => {
  expect(await withinTime(1, undefined, (signal) => sleep(60_000, 'late', { signal }))).toBeUndefined();
  expect(await waitAtMost(1, undefined, never)).toBeUndefined();
  await expect(waitAtMost(60_000, AbortSignal.abort(new Error('Stopped.')), never)).rejects.toThrow('Stopped.');
});
