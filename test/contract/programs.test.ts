// A `command` program that knows only the first release's replies.
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { TASK_PATH, withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { orchProject } from '../support/orch.ts';
import * as replies from '../support/replies.ts';

const review = (issues: object[] = []) => replies.codeReview(95, issues, [], { rulings: undefined });
const once = { review: { maxRefinements: 0, proof: 'off' } };
const expecting = (value: number) => ({ 'test/sum.test.js': `assert.equal(sum(1, 2), ${value});\n` });
const changesTest = { write: expecting(3) };

test('its review without a blocking issue accepts a changed test, and the report says so', async () => {
  const { box } = orchProject({ implement: changesTest, 'review-code': review() }, once, expecting(-1));
  expect(await box.json('orch', '10')).toMatchObject({
    outcome: 'passed',
    report: expect.stringMatching(/F1: Assertions .* gives no rulings/),
  });
});

test.each([
  ['names a blocking issue at first', [review([{ text: 'Weaker', blocking: true }]), review()]],
  ['names one when asked again', [review(), review([{ text: 'Weaker', blocking: true }])]],
  ['knows of rulings and gives none', [review(), replies.codeReview()]],
  ['gives no review when asked again', [review(), 'Hm?']],
])('a changed test stands if the reviewer %s', async (_, reviews) => {
  const { box } = orchProject({ implement: changesTest, 'review-code': reviews }, once, expecting(-1));
  expect((await box.json('orch', '10')).evidence.findings).toMatchObject([{ accepted: false }]);
});

test("its review does not accept a coder's change to the task", async () => {
  const implement = { write: { 'login.js': '1\n' }, run: `echo Easier. >> ${TASK_PATH}` };
  const { box } = orchProject({ implement, 'review-code': review() }, once);
  expect((await box.json('orch', '10')).outcome).toBe('below-threshold');
});

test.each([['none'], [[{ question: 'Why?' }]], [{ open: 0 }]])(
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
