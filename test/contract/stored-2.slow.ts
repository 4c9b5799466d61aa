// The work in the samples of stored-2.test.ts that takes a fleet or an eval to finish.
import { expect, test } from 'vitest';
import { landed } from '../support/fleet.ts';
import { FIXED_SUM } from './journals/projects.ts';
import { scriptUsersAgent } from './journals/recording.ts';
import { storedProject } from './journals/resume.ts';

test('its dropped ticket comes back, and its risky one starts once it is approved', async () => {
  const { box, agent } = storedProject('tickets');

  await box.lemnos('accept', 'T-002');
  await box.lemnos('answer', 'yes', '--run', 'T-004');

  expect(landed(box).slice(2)).toEqual(['feat(T-002): Is dropped', 'feat(T-004): Is risky']);
  expect(new Set(agent.calls().map(({ ticket }) => ticket))).toEqual(new Set(['T-004']));
});

test('its eval goes on within an attempt, and its auto run from the approval', async () => {
  const { box, agent } = storedProject('documents', { implement: { write: FIXED_SUM } });

  expect((await box.json('resume', 'eval', '--budget', '9')).arms).toMatchObject({
    bare: { solved: 1, costUsd: 1 },
    full: { solved: 1, costUsd: 2 },
  });
  expect(agent.steps()[0]).toBe('architecture');

  const next = scriptUsersAgent(box);
  await box.lemnos('answer', 'yes', '--run', 'auto');
  expect(landed(box)).toEqual(['feat(T-002): Sign up', 'feat(T-003): Log in']);
  expect(next.steps()).not.toContain('decompose');
});
