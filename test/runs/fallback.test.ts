import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { withPlan, withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { architecture, codeReview } from '../support/replies.ts';

const OUTAGE = { exit: 75 };
const QUICK = { maxAttempts: 1, outage: { firstWaitSeconds: 0.01, maxWaits: 1 } };

test('an outage moves down the list, then waits, and uses up neither an attempt nor a round', async () => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box, { 'review-code': [OUTAGE, OUTAGE, OUTAGE, {}] });
  box.configure({ ...QUICK, review: { maxRefinements: 0 }, tiers: { high: ['a/first', 'b/second'] } });

  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', rounds: [{ round: 1 }] });
  expect(agent.calls('review-code').map(({ model }) => model)).toEqual(['a/first', 'b/second', 'a/first', 'b/second']);
});

test('the waits have a cap, and the run can be resumed after it', async () => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box, { implement: [OUTAGE, OUTAGE, OUTAGE, OUTAGE, { write: { 'login.js': '1' } }] });
  box.configure(QUICK);

  const result = await box.json('orch', '10', 'a/first,tester');

  expect(result).toMatchObject({ outcome: 'failed', message: expect.stringContaining('Gave up after 1 wait') });
  expect(agent.calls().map((call) => call.agent)).toEqual(['executor', 'tester', 'executor', 'tester']);
  expect(await box.json('resume')).toMatchObject({ outcome: 'passed' });
});

test('a window that ends after outage.maxHours is not waited for, and the run says when to resume', async () => {
  const box = sandbox();
  box.configure({ engine: { type: 'command', command: ['sh', '-c', 'echo "Try again in 7 hours." >&2; exit 75'] } });
  expect(await box.json('task', 'x')).toMatchObject({
    attempts: { task: 1 },
    message: expect.stringMatching(/over 6 hours \(outage.maxHours\)\. Resume after \d\d:\d\d/),
  });
});

test("a reviewer's missing engine shows before the coder is paid", async () => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box);
  const { message } = await box.json('orch', '10', '--reviewer', 'codex:');
  expect([message, agent.calls()]).toEqual([expect.stringContaining('npm install -g @openai/codex'), []]);
});

const veryHigh = (name) => ({ [`.lemnos/agents/${name}.md`]: '---\ntier: very-high\n---\nThink hard.' });

test('a very-high document is written twice, and a third turn reconciles the two', async () => {
  const box = sandbox({ ...withTask, ...veryHigh('architect') });
  const agent = scriptAgent(box, { architecture: ['Queues.', 'Polling.', 'Both.'].map(architecture) });

  await box.json('plan', '10');

  expect(agent.calls('architecture')).toHaveLength(3);
  expect(agent.calls('architecture')[2].prompt).toMatch(/<first-answer>.*(Queues|Polling).*<second-answer>/s);
  expect(box.read('.plan/arch_0010-user-login.md')).toContain('Both.');
});

test('a very-high coder gets a second pass, and code keeps the stricter of two reviews', async () => {
  const box = sandbox({ ...withPlan, ...veryHigh('executor'), ...veryHigh('reviewer') });
  const agent = scriptAgent(box, { 'review-code': [codeReview(97), codeReview(85, [{ text: 'A race' }])] });
  box.configure({ review: { maxRefinements: 0 } });

  expect(await box.json('orch', '10')).toMatchObject({ score: 85, issues: [{ text: 'A race' }] });
  expect(agent.steps()).toEqual(['implement', 'implement', 'review-code', 'review-code']);
  expect(agent.calls('implement')[1].prompt).toContain('This is the second pass');
});
