import { expect, test } from 'vitest';
import { opencodeSandbox } from '../support/opencode.ts';

test('--live reports the reply and the cost of a real turn, and a key that is refused', async () => {
  const { box } = await opencodeSandbox({}, { doctor: { status: 401, onlyFor: 'grok-code', reply: 'OK' } });
  box.configure({ agents: { coder: 'grok' } });
  const { ok, models } = await box.json('doctor', '--live');
  expect(ok).toBe(false);
  expect(models.toSorted((a, b) => Number('error' in a) - Number('error' in b))).toMatchObject([
    { reply: 'OK', tokens: 1100, costUsd: 0.0045 },
    { model: 'scripted/grok-code', error: expect.stringContaining('refused your key') },
  ]);
});
