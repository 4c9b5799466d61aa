import { expect, test } from 'vitest';
import { Config } from '../../lib/base/config-schema.ts';
import { resolveAgents } from '../../lib/engines/agent-resolver.ts';
import { modelsMeant } from '../../lib/engines/model-names.ts';

const from = (provider, ids) => ids.split(' ').map((id) => `${provider}/${id}`);
const ANTHROPIC = from(
  'anthropic',
  'claude-3-5-sonnet-20241022 claude-3-7-sonnet-latest claude-sonnet-4-20250514 claude-sonnet-4-5-20250929 claude-sonnet-4-5 claude-sonnet-4-0 claude-3-5-haiku-20241022 claude-3-haiku-20240307',
);
const RESELLER = from('reseller/anthropic', 'claude-sonnet-4 claude-sonnet-4.6');

test.each([
  ['sonnet', ANTHROPIC, 'anthropic/claude-sonnet-4-5'],
  ['Haiku', ANTHROPIC, 'anthropic/claude-3-5-haiku-20241022'],
  ['sonnet-4.5', ANTHROPIC, 'anthropic/claude-sonnet-4-5'],
  ['claude-sonnet-4-0', ANTHROPIC, 'anthropic/claude-sonnet-4-0'],
  ['anthropic/sonnet', [...ANTHROPIC, ...RESELLER], 'anthropic/claude-sonnet-4-5'],
  ['reseller/sonnet', [...ANTHROPIC, ...RESELLER], 'reseller/anthropic/claude-sonnet-4.6'],
  ['gpt-5', from('o', 'gpt-5.2 gpt-5 gpt-5-mini'), 'o/gpt-5'],
  ['gpt', from('o', 'gpt-5.9 gpt-5.10 gpt-4.1'), 'o/gpt-5.10'],
  ['4o', from('o', 'gpt-4o-2024-11-20 gpt-4o-2024-08-06'), 'o/gpt-4o-2024-11-20'],
  ['pro', from('g', 'gemini-2.5-pro gemini-2.5-pro-preview-06-05'), 'g/gemini-2.5-pro'],
  ['pro', from('g', 'gemini-2.5-pro gemini-3-pro-preview'), 'g/gemini-3-pro-preview'],
  ['qwen', from('l', 'qwen2.5-coder qwen3-coder'), 'l/qwen3-coder'],
])('%s means the newest of its family, in any order', (typed, models, meant) => {
  expect([modelsMeant(typed, models), modelsMeant(typed, models.toReversed())]).toEqual([[meant], [meant]]);
});

test.each([
  ['two families', 'claude', ANTHROPIC],
  ['two providers', 'sonnet', [ANTHROPIC[4], ...RESELLER]],
  ['one name from two providers', 'big-1', ['a/big-1', 'b/big-1']],
  ['two sizes', 'llama', from('l', 'llama3.1:8b llama3.3:70b')],
  ['a small sibling', 'gpt', from('o', 'gpt-5 gpt-5.1-mini')],
  ['two names for one release', 'bi', from('a', 'big big-latest')],
])('%s cannot be told apart', (_, typed, models) => {
  expect(modelsMeant(typed, models)).toEqual(models);
});

test('a role gets the whole name with its variant, and real ambiguity is refused', () => {
  const project = { root: import.meta.dirname, config: Config.parse({}) };
  const modelOf = (choice) =>
    resolveAgents({ coder: { agent: 'executor', choice } }, project, { agents: [], models: ANTHROPIC }).coder.model;
  expect(modelOf('sonnet#high')).toBe('anthropic/claude-sonnet-4-5#high');
  expect(() => modelOf('claude')).toThrow(/could be .*sonnet.*haiku/);
  expect(() => modelOf('opus')).toThrow('No agent or model is called "opus"');
});
