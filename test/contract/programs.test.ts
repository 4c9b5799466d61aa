// A `command` program that knows only the first release's replies.
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { orchProject } from '../support/orch.ts';
import * as replies from '../support/replies.ts';

const review = replies.codeReview();
const once = { review: { maxRefinements: 0, proof: 'off' } };
const expecting = (value: number) => ({ 'test/sum.test.js': `assert.equal(sum(1, 2), ${value});\n` });

test('its review passes work that has no finding', async () => {
  const { box } = orchProject({ 'review-code': review }, once);
  expect((await box.json('orch', '10')).outcome).toBe('passed');
});

test('it cannot accept a changed test by silence, but a person can accept the work', async () => {
  const { box } = orchProject({ implement: { write: expecting(3) }, 'review-code': review }, once, expecting(-1));
  expect(await box.json('orch', '10')).toMatchObject({
    outcome: 'below-threshold',
    evidence: { findings: [{ accepted: false }] },
  });
  expect((await box.json('accept', '10')).outcome).toBe('accepted');
});

test("a writer's question is kept though it stands under another name", async () => {
  const box = sandbox();
  scriptAgent(box, {
    task: JSON.stringify({ ...JSON.parse(replies.task()), questions: [{ question: 'Which hash?' }] }),
  });
  expect(box.read((await box.json('task', 'log in')).files[0])).toContain('Which hash?');
});

test.each([['none'], [[{ id: 1 }]], [{ open: 0 }]])(
  'its own field `questions`, as %j, is ignored',
  async (questions) => {
    const box = sandbox();
    const agent = scriptAgent(box, { task: JSON.stringify({ ...JSON.parse(replies.task()), questions }) });
    expect([(await box.json('task', 'log in')).outcome, agent.steps()]).toEqual(['passed', ['task']]);
  },
);

test('its document may have neither a title nor the first section', async () => {
  const box = sandbox(withTask);
  const sections = ['System Architecture', 'Integration Patterns', 'Implementation Guidance'];
  const agent = scriptAgent(box, { architecture: sections.map((name) => `## ${name}\n\nText.\n`).join('\n') });
  await box.json('plan', '10');
  expect(agent.steps()).toEqual(['architecture', 'plan', 'review-plan']);
});

test('its exit code 75 starts no wait once the budget is used up', async () => {
  const implement = { costUsd: 2, run: 'echo try again in 90m >&2', exit: 75 };
  const { box } = orchProject({ implement });
  expect(await box.json('orch', '10', '--budget', '1')).toMatchObject({ outcome: 'stopped', cause: 'budget' });
});
