import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';

test('--live says that it spends, tries each model once, and keeps to the budget', async () => {
  const box = sandbox();
  const agent = scriptAgent(box, {
    doctor: [{ reply: 'OK', costUsd: 0.5 }, { exit: 1 }, { reply: 'Fine', tokens: 9 }, { reply: 'OK', costUsd: 0.5 }],
  });
  box.configure({
    budgetUsd: 1,
    tiers: { 'very-low': 'a/one', low: 'a/one', medium: 'a/one', high: ['a/one', 'a/two'], 'very-high': 'b/three' },
    agents: { delegate: 'c/four' },
    engines: { spare: { type: 'command', command: ['false'] } },
  });
  await box.lemnos('doctor');
  expect(agent.calls()).toEqual([]);

  const { exitCode, stdout, stderr } = await box.lemnos('doctor', '--live');

  const models = agent.calls('doctor').map(({ model }) => model);
  expect([exitCode, models.toSorted()]).toEqual([1, ['a/one', 'a/two', 'b/three', 'c/four']]);
  expect(stderr).toMatch(/^This spends money or quota: one tiny turn for each of 5 models/);
  expect(stdout.match(/^\w+ +live .*/gm).map((line) => line.replace(/ +/g, ' '))).toEqual([
    expect.stringMatching(`^ok live ${models[0]} replied "OK" in [\\d.]+ s \\(\\$0.50\\)$`),
    expect.stringMatching(`^error live ${models[1]} failed after .* exited with code 1`),
    expect.stringMatching(`^ok live ${models[2]} replied "Fine" .*9 tokens, cost unknown`),
    expect.stringMatching('^ok live'),
    expect.stringMatching('^error live spare: failed .*The budget is used up'),
  ]);
});
