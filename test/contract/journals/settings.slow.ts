// A format-1 run is resumed under other settings. They apply from the next round on.
import { expect, test } from 'vitest';
import { landed } from '../../support/fleet.ts';
import { killedAt } from './resume.ts';

const panel = { lenses: ['correctness', 'tests'] };
const SETTINGS = {
  'a lower pass mark': { review: { threshold: 80 } },
  'a higher pass mark': { review: { threshold: 99 } },
  'a panel': { review: { panels: { plan: panel, code: panel } } },
  'no panel': { review: {} },
  'no refinements': { review: { maxRefinements: 0 } },
  'one attempt': { maxAttempts: 1 },
  'no send-backs': { fleet: { enabled: true, maxSendBacks: 0 } },
};
const twice = (step: string) => [step, step];

test.each([
  ['task', 'turn-ended task', 'one attempt', 'failed', [], []],
  ['task', 'value drafts-1', 'one attempt', 'passed', [], []],
  ['plan', 'turn-started refine-plan-1', 'a lower pass mark', 'passed', [80, 95], ['refine-plan', 'review-plan']],
  ['plan', 'turn-ended refine-plan-1', 'a panel', 'passed', [80, 95], twice('review-plan')],
  ['plan', 'round plan-1', 'no refinements', 'below-threshold', [80], []],
  ['plan', 'turn-ended refine-plan-1', 'no refinements', 'passed', [80, 95], ['review-plan']],
  ['plan', 'round plan-2', 'a higher pass mark', 'passed', [80, 95], []],
  ['plan-panel', 'round plan-2', 'no panel', 'passed', [70, 95], []],
  ['orch', 'round code-2', 'a lower pass mark', 'passed', [null, 85, 95], ['fix', 'review-code']],
  ['orch', 'turn-ended fix-3', 'a lower pass mark', 'passed', [null, 85, 95], ['review-code']],
  ['orch', 'value work-3', 'a panel', 'passed', [null, 85, 95], twice('review-code')],
  ['orch', 'round code-2', 'no refinements', 'below-threshold', [null, 85], []],
  ['orch', 'turn-ended fix-3', 'no refinements', 'passed', [null, 85, 95], ['review-code']],
])('%s, killed after %s and resumed with %s', async (name, after, settings, outcome, scores, steps) => {
  const { box, agent, resume } = killedAt(name, { after });
  box.configure(SETTINGS[settings]);

  const result = await resume();

  expect([result.outcome, result.rounds.map(({ score }) => score), agent.steps()]).toEqual([outcome, scores, steps]);
});

// The project's own config is part of the tree, and a tree that has changed is judged again.
test.each(['a panel', 'a higher pass mark'])(
  "code that has passed stays so with %s in the user's config",
  async (name) => {
    const { agent, resume } = killedAt('orch', { after: 'round code-3' }, SETTINGS[name]);
    expect([(await resume()).outcome, agent.steps()]).toEqual(['passed', []]);
  },
);

test.each([
  ['T-002 round 5-implementation/code-1', 'a panel'],
  ['T-002 value move-5', 'a higher pass mark'],
  ['T-002 value move-5', 'no send-backs'],
])('the fleet, killed after %s and resumed with %s, lands what had passed', async (after, settings) => {
  const { box, agent, resume } = killedAt('fleet', { after });
  box.configure(SETTINGS[settings]);

  await resume();

  // The repair is new work, which the new settings judge.
  expect(agent.steps().slice(0, 3)).toEqual(['review-stage', 'resolve-conflict', 'review-code']);
  expect(landed(box)).toHaveLength(settings === 'a higher pass mark' ? 1 : 2);
});
