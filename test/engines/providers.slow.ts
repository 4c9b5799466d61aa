// The engines' contract for single turns: what each real program makes of a provider that behaves as real ones do.
import { describe, expect, test } from 'vitest';
import { ENGINES, sharedEngine } from '../support/engines.ts';

describe.each(Object.entries(ENGINES))('%s', (_, program) => {
  const shared = sharedEngine(program);

  test('a conversation goes on with its access, counts only the new turn, and starts afresh when it is gone', async () => {
    const { box, model, turn } = shared;
    model.play({ task: 'One.', plan: { run: 'touch by-shell', reply: 'Two.' } });
    const first = await turn();
    const afresh = await turn({ continues: { conversation: crypto.randomUUID(), prompt: '# Write a plan' } });
    const second = await turn({ continues: { conversation: first.conversation, prompt: '# Write a plan' } });

    expect(first).toMatchObject({ reply: 'One.', tokens: 1100 });
    expect(afresh).toEqual({ ...first, conversation: expect.not.stringMatching(first.conversation) });
    expect(second).toEqual({ ...first, reply: 'Two.', tokens: 2200, costUsd: expect.closeTo(2 * first.costUsd, 6) });
    expect(model.turns().map(({ earlierSteps, prompt }) => [earlierSteps, prompt.includes('Be brief.')])).toEqual([
      [[], true],
      [[], true],
      [['task'], false],
    ]);
    expect(box.exists('by-shell')).toBe(false);
  });
});
