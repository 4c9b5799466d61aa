import fc from 'fast-check';
import { expect, test } from 'vitest';
import { greenCount, nextStep } from '../../lib/fleet/merge-queue/bisect.ts';

const check = (...args) => fc.assert(fc.property(...args), { seed: 15, numRuns: 500 });
const Search = fc.record({ width: fc.integer({ min: 1, max: 8 }), expectsRed: fc.boolean() });
const Flags = fc.array(fc.boolean(), { minLength: 1, maxLength: 32, size: 'max' });

/** Plays one batch. `isRed` judges a position on its first run, and on its retry alone. */
function play(size, search, isRed) {
  const verdicts = Array(size).fill(undefined);
  const rounds = [];
  for (;;) {
    const step = nextStep(verdicts, search);
    if (step.kind === 'done' || step.kind === 'reject')
      return { landed: greenCount(verdicts), rejected: step.position, rounds, verdicts };
    const alone = step.kind === 'retry';
    const positions = alone ? [step.position] : step.positions;
    expect(positions.length).toBeGreaterThan(0);
    expect(positions.length).toBeLessThanOrEqual(search.width);
    for (const position of positions) {
      expect(verdicts[position], 'only a red tree is checked twice').toBe(alone ? 'red' : undefined);
      verdicts[position] = isRed(position, alone) ? (alone ? 'red-alone' : 'red') : 'green';
    }
    if (step.pinpoints) expect(nextStep(verdicts, search).kind).toBe('retry');
    rounds.push(positions);
  }
}

test('a green batch costs one check', () => {
  expect(play(32, { width: 8, expectsRed: false }, () => false)).toMatchObject({ landed: 32, rounds: [[31]] });
});

test('whatever the checks say, a green tree lands, and a ticket goes back only if it is red alone on that tree', () => {
  check(Search, Flags, Flags, (search, first, retried) => {
    const { landed, rejected, verdicts } = play(first.length, search, (at, alone) => (alone ? retried : first)[at]);
    if (landed > 0) expect(verdicts[landed - 1]).toBe('green');
    if (landed === first.length) expect(rejected).toBeUndefined();
    else expect([rejected, verdicts[landed]]).toEqual([landed, 'red-alone']);
  });
});

test('exactly the bad tickets are kept out, however often a first run is red by chance', () => {
  check(Search, Flags, fc.infiniteStream(fc.boolean()), (search, isBad, chance) => {
    const keptOut = [];
    for (let waiting = [...isBad.keys()]; waiting.length; ) {
      const holdsBad = (position) => waiting.slice(0, position + 1).some((ticket) => isBad[ticket]);
      const isRed = (position, alone) => holdsBad(position) || (!alone && chance.next().value);
      const { landed, rejected } = play(waiting.length, search, isRed);
      if (rejected !== undefined) keptOut.push(waiting[rejected]);
      waiting = waiting.slice(landed + 1);
    }
    expect(keptOut).toEqual([...isBad.keys()].filter((ticket) => isBad[ticket]));
  });
});

test('the search for a bad ticket takes a logarithmic number of rounds', () => {
  check(Search, fc.integer({ min: 1, max: 32 }), fc.nat(), (search, size, number) => {
    const { rounds } = play(size, search, (position) => position >= number % size);
    // The first round checks the whole batch, and the last is the retry.
    expect(rounds.length).toBeLessThanOrEqual(2 + Math.ceil(Math.log(size) / Math.log(search.width + 1)));
  });
});
