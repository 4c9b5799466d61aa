// What a whole run makes of a provider that refuses or hangs, on every engine.
import { describe, expect, test } from 'vitest';
import { ENGINES, projectOn } from '../support/engines.ts';
import { task } from '../support/replies.ts';

describe.each(Object.entries(ENGINES))('%s', (name, engine) => {
  test('a 401 fails at once, even with a fallback', async () => {
    const agents = { writer: ['scripted/grok-code', 'scripted/standard'] };
    const { box, model } = await projectOn([engine], { task: { status: 401 } }, { agents });
    const result = await box.json('task', 'x');
    expect(result).toMatchObject({ outcome: 'failed', attempts: { task: 1 } });
    expect(result.message).toMatch(/^The provider refused your key .*(connect|login).*$/);
    expect(model.requests.length).toBeLessThan(3);
  });

  test.each([
    [429, 'rate limit was reached'],
    [402, 'credit is used up'],
  ])('a %i moves on to the next model, and uses no attempt', async (status, stated) => {
    // opencode v1 retries both, and passes on the provider's words without their status.
    const cause = name === 'opencode v1' ? 'is not answering' : stated;
    const settings = { maxAttempts: 1, agents: { writer: ['scripted/grok-code', 'scripted/standard'] } };
    const { box, model } = await projectOn(
      [engine],
      { task: { status, onlyFor: 'grok-code', reply: task() } },
      settings,
    );
    const { stderr, exitCode } = await box.lemnos('task', 'x');
    expect([exitCode, stderr]).toEqual([0, expect.stringMatching(`unavailable: .*${cause}`)]);
    expect(model.requests.at(-1).model).toContain('standard');
  });

  test('a hang ends at the no-progress timeout, and the step before it is paid for', async () => {
    const settings = { maxAttempts: 1, timeouts: { stallMinutes: 0.1, slowFactor: 1 } };
    const { box, model } = await projectOn([engine], { task: { run: 'true', hang: true } }, settings);
    expect(await box.json('task', 'x')).toMatchObject({
      outcome: 'failed',
      message: expect.stringContaining('no progress for 0.1 minutes'),
      tokens: 1100,
      costUsd: expect.toSatisfy((cost) => cost > 0),
    });
    expect(model.turns('task')).toHaveLength(1);
    await expect.poll(() => box.processes()).toEqual([]);
  });
});
