import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Config } from '../../lib/base/config-schema.ts';
import { formatActuals, readActuals, unrecordedSpend } from '../../lib/fleet/job/actuals.ts';
import { LocalBudget, withFinalSpend } from '../../lib/runs/budget.ts';
import { formatUsage } from '../../lib/runs/describe.ts';
import { sumUsage } from '../../lib/runs/spend.ts';

const { signal } = new AbortController();
const turn = (costUsd) => ({ costUsd, tokens: 0 });

test('ten turns at $0.10 use up $1', async () => {
  await expect(
    new LocalBudget({ budgetUsd: 1, maxTokens: 1 }, Array(10).fill(turn(0.1))).admit(signal),
  ).rejects.toThrow('used up');
});

test('a turn waits while those in flight are expected to use the rest, and starts if they do not', async () => {
  const budget = new LocalBudget({ budgetUsd: 1, maxTokens: 1 }, [turn(0.5)]);
  const first = await budget.admit(signal);
  let admitted = false;
  const second = budget.admit(signal).then(() => {
    admitted = true;
  });
  await tick();
  expect(admitted).toBe(false);

  first.update(turn(0.1));
  first.close();
  await second;
  expect(budget.spent.costUsd).toBe(0.6);
});

/** Asks for `count` turns at once, and returns the reservations of those that may start. */
async function admitTogether(budget, count, step) {
  const admitted = [];
  for (let asked = 0; asked < count; asked++)
    budget.admit(signal, step).then(
      (reservation) => admitted.push(reservation),
      () => {},
    );
  await tick();
  return admitted;
}

test('first turns hold a dollar each, whatever other steps and interrupted turns have cost', async () => {
  const earlier = [
    { step: 'plan', ...turn(0.01) },
    { step: 'implement', ...turn(0) },
  ];
  const budget = new LocalBudget({ budgetUsd: 2, maxTokens: 1 }, earlier);
  const admitted = await admitTogether(budget, 8, 'implement');
  expect(admitted).toHaveLength(2);

  admitted[0].update(turn(0.05));
  admitted[0].close();
  await tick();
  expect(admitted).toHaveLength(8);
});

test('the spend is stated only once no turn can add to it', async () => {
  const budget = new LocalBudget({ budgetUsd: 2, maxTokens: 1 });
  const [first, second] = await admitTogether(budget, 2, 'implement');
  const early = first.update(turn(3));
  second.update(turn(4));
  for (const each of [first, second]) each.close();
  expect([early.message, withFinalSpend(budget, early).message]).toEqual([
    'The budget of $2.00 is used up. Raise it when you resume.',
    'The budget of $2.00 is used up: $7.00 spent. Raise it when you resume.',
  ]);
});

test('the default caps leave room for tasks on a model without price or cache, and end a runaway', () => {
  const config = Config.parse({});
  const longTurns = (count) => Array(count).fill({ costUsd: 0, tokens: 63 * 80_000 });
  const stop = (limits, turns) => new LocalBudget(limits, turns).exhausted()?.code;
  expect([stop(config, longTurns(7)), stop(config.fleet, longTurns(config.fleet.maxJobs))]).toEqual([
    undefined,
    undefined,
  ]);
  expect([stop(config, longTurns(10)), stop(config.fleet, longTurns(100))]).toEqual(['token-cap', 'token-cap']);
});

test('turns that report nothing are capped too', async () => {
  const budget = new LocalBudget({ budgetUsd: 1, maxTokens: 200_000 });
  for (const end of [{ reply: '' }, { unavailable: 'busy' }, { error: 'failed' }])
    (await budget.admit(signal)).close(end);
  await expect(budget.admit(signal)).rejects.toThrow('200000 of 200000 tokens, counting 100000 for each turn');
});

const SILENT = { ...turn(0), unreported: true };
const UNPRICED = { costUsd: 0, tokens: 700 };

test.each([
  [[], '$0.00', 'cost 0.0000 USD, tokens 0, agent a'],
  [[SILENT], 'cost unknown', 'agent a, some turns reported no usage'],
  [[UNPRICED], '700 tokens, cost unknown', 'tokens 700, agent a'],
  [
    [turn(1), UNPRICED],
    '$1.00, and 700 tokens of unknown cost',
    'cost 1.0000 USD, tokens 700, agent a, unpriced tokens 700',
  ],
  [[turn(1), SILENT], '$1.00, and turns of unknown cost', 'cost 1.0000 USD, agent a, some turns reported no usage'],
])('%j reads as "%s", also after a trip through a ticket', (turns, shown, recorded) => {
  const total = sumUsage(turns);
  const text = formatActuals(total, ['a'], []);
  const read = readActuals([{ text }]);
  expect([formatUsage(total), text, read]).toEqual([shown, `fleet actuals: ${recorded}`, total]);
  expect(unrecordedSpend(total, read)).toBeUndefined();
});
