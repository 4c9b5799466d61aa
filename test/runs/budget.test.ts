import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { LocalBudget } from '../../lib/runs/budget.ts';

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
