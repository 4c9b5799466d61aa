import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { mathHistory, source } from './history.ts';

test('finds the cases, lets their hidden tests decide, and leaves the checkout as it is', async () => {
  const { box, addFix, refactoring, halfFix } = mathHistory();
  const agent = scriptAgent(box, {
    bare: [
      { when: 'add', write: { 'math.js': source('a + b', 'a >> 1') }, costUsd: 0.25 },
      // Right about half, but it breaks a test that passed before.
      { when: 'half', write: { 'math.js': source('a - b', 'a / 2') }, costUsd: 0.5 },
    ],
  });
  box.write({ 'math.js': 'an uncommitted edit' });
  const checkout = () => [box.git('status', '--short'), box.git('for-each-ref'), box.git('count-objects')];
  const before = checkout();

  const result = await box.json('eval', '--arms', 'bare');

  expect(result.cases).toMatchObject([
    { commit: halfFix, attempts: { bare: { solved: false, failedTests: [expect.stringContaining('adds')] } } },
    { commit: addFix, failToPass: [expect.stringContaining('adds')], passToPass: 1 },
  ]);
  expect(result.skipped).toEqual([{ id: refactoring.slice(0, 10), reason: expect.stringContaining('No test fails') }]);
  expect(result.arms).toMatchObject({
    bare: { cases: 2, solved: 1, passed: 2, passedAndSolved: 1, turns: 2, costUsd: 0.75, costPerSolvedUsd: 0.75 },
  });
  expect(result.costUsd).toBe(0.75);
  const prompts = agent.calls().map(({ prompt }) => prompt);
  expect(prompts.sort()).toEqual(['Keep the fraction in half', 'Make add add <b>numbers</b>']);
  expect(box.read(result.files[0])).toContain('Make add add &lt;b&gt;numbers');
  expect(checkout()).toEqual(before);
  expect(box.read('math.js')).toBe('an uncommitted edit');
});
