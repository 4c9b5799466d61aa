import { expect, test } from 'vitest';
import { acpEngine } from '../../lib/engines/acp/engine.ts';
import { requestFailure } from '../../lib/engines/acp/failure.ts';
import { ruleOn } from '../../lib/engines/acp/permissions.ts';
import { UsageMeter } from '../../lib/engines/acp/usage.ts';

const at = (path) => ({ locations: [{ path }] });

test.each([
  [{ kind: 'read', ...at('/work/a.js') }, 'once once once'],
  [{ kind: 'read', ...at('/work-other/a.js') }, 'ask ask ask'],
  [{ kind: 'fetch' }, 'reject once ask'],
  [{ kind: 'edit', ...at('..a.js') }, 'reject reject once'],
  [{ kind: 'edit', content: [{ type: 'diff', path: '/work/../a.js' }] }, 'reject reject ask'],
  [{ kind: 'switch_mode' }, 'reject reject ask'],
  [{}, 'reject reject ask'],
  [{ kind: 'execute', title: 'git diff && git merge-base a b && grep "git add" x' }, 'reject reject once'],
  [{ kind: 'execute', title: 'cd a && A=1 git -C "b c" --no-pager stash' }, 'reject reject reject'],
  [{ kind: 'execute', title: 'Shell', rawInput: { command: ['sh', '-c', 'git commit'] } }, 'reject reject reject'],
])('a request for %j gets, by access: %s', (call, rulings) => {
  const rulingFor = (access) => ruleOn(call, { access, directory: '/work' });
  expect(['read', 'research', 'write'].map(rulingFor).join(' ')).toBe(rulings);
});

test.each([
  [{ code: -32000, message: 'Authentication required' }, 'set-up'],
  [{ code: 503, message: 'Busy' }, 'outage'],
  [{ code: -32603, message: 'Internal error', data: { details: 'API Error: 529' } }, 'outage'],
  [{ code: -32603, message: 'You have hit your usage limit' }, 'rate-limit'],
  [{ code: -32603, message: 'Cannot read line 500' }, 'failed'],
])('the error %j is of the kind %s', (error, kind) => {
  expect(requestFailure(error).kind).toBe(kind);
});

test('repeated figures count once, cached tokens are priced apart, and no other currency passes for dollars', () => {
  const meter = new UsageMeter({ input: 10, cachedInput: 1, output: 100 });
  for (const used of [1000, 1000, 1500]) meter.update({ used, cost: { amount: 7, currency: 'EUR' } });
  expect(meter.usage.tokens).toBe(1500);
  meter.endPrompt({ totalTokens: 2600, outputTokens: 100, cachedReadTokens: 1000 });
  expect(meter.usage).toEqual({ tokens: 1600, costUsd: 0.026 });
});

test('a program that is missing, or that ends at once, is named with the cause', async () => {
  const directory = import.meta.dirname;
  const turn = { agent: {}, access: 'read', directory, signal: new AbortController().signal, onActivity() {} };
  const missing = acpEngine(['no-such-agent'], directory, {});
  const notFound = { kind: 'set-up', message: expect.stringContaining('Cannot start no-such-agent (ENOENT)') };
  await expect(missing.catalog()).rejects.toMatchObject(notFound);
  await expect(missing.run(turn)).rejects.toMatchObject(notFound);

  const refusing = acpEngine(['sh', '-c', 'echo Usage:; echo no --acp here >&2; exit 2'], directory, {});
  await expect(refusing.run(turn)).rejects.toThrow('sh exited with code 2 before it finished the turn. no --acp here');
});
