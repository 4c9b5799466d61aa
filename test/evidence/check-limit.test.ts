import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { CheckLimit } from '../../lib/evidence/check-limit.ts';

const never = new AbortController().signal;
const isGreen = ({ exitCode }) => exitCode === 0;

/** A limit, and checks that run until the test ends them by name. */
function limitOf(most) {
  const notes = [];
  const running = new Map();
  const limit = new CheckLimit(most, (text) => notes.push(text));
  const execute = (name) => () => new Promise((resolve) => running.set(name, resolve));
  return {
    limit,
    notes,
    start: (name, signal = never) => limit.withinLimit('test', execute(name), signal),
    retry: (name) => limit.alone('test', execute(name), isGreen, never),
    /** Ends the named checks, and returns those that run then. */
    async end(names = '', exitCode = 0) {
      await tick();
      for (const name of names) {
        running.get(name)({ exitCode, output: 'a.js is wrong, after 12 ms' });
        running.delete(name);
      }
      await tick();
      return [...running.keys()].join('');
    },
  };
}

test('checks wait for room in order, and one that is stopped gives up its place', async () => {
  const { start, end } = limitOf(2);
  const stop = new AbortController();
  const [first, , stopped] = [start('a'), start('b'), start('c', stop.signal), start('d')];
  expect(await end()).toBe('ab');
  stop.abort(new Error('Stopped.'));
  await expect(stopped).rejects.toThrow('Stopped.');
  expect([await end('a'), (await first).overlapped]).toEqual(['bd', true]);
});

test('a retry runs alone, and the limit is halved when it passes', async () => {
  const { start, retry, end, notes } = limitOf(undefined);
  for (const name of 'abcd') start(name);
  retry('R');
  for (const name of 'efg') start(name);
  expect([await end('abc'), await end('d'), notes]).toEqual(['d', 'R', []]);
  expect([await end('R'), notes]).toEqual(['ef', [expect.stringContaining('fleet.checksAtOnce')]]);
});

test('a check that is red alone too leaves the limit as it is', async () => {
  const { start, retry, end, notes } = limitOf(2);
  for (const name of 'ab') start(name);
  const retried = retry('R');
  for (const name of 'cd') start(name);
  expect([await end('ab'), await end('R', 1), await end('R', 1), notes]).toEqual(['R', 'R', 'cd', []]);
  expect(await retried).toMatchObject({ exitCode: 1 });
});

test('a failure is known once a check that was never flaky has had it alone', async () => {
  const { limit, start, retry, end } = limitOf(undefined);
  const areKnown = () =>
    ['a.js is wrong, after 345 ms', 'The port is taken'].map((output) => limit.isKnownFailure('test', { output }));
  for (const name of '0123456789') start(name);
  retry('R');
  expect([await end('0123456789'), await end('R', 1), areKnown()]).toEqual(['R', '', [true, false]]);

  retry('S');
  expect([await end('S'), areKnown()]).toEqual(['', [false, false]]);
});

test('no check of another starts between a search and its retry', async () => {
  const { limit, start, retry, end } = limitOf(undefined);
  start('a');
  limit.pausingOthers(() => start('s').then(() => retry('R')));
  start('b');
  expect([await end(), await end('a'), await end('s'), await end('R')]).toEqual(['as', 's', 'R', 'b']);
});
