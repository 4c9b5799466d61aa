import { expect, test } from 'vitest';
import { connectMcp } from '../../support/mcp.ts';
import { closing, orchProject } from '../../support/orch.ts';
import { codeReview } from '../../support/replies.ts';

test('a client answers a question, steers the run that fell short, accepts its work and undoes it', async () => {
  const { box, agent } = orchProject(
    {
      implement: [closing({ status: 'blocked', question: 'Which table?' }), { write: { 'login.js': 'one\n' } }],
      fix: { write: { 'login.js': 'two\n' } },
      'review-code': codeReview(60, [{ text: 'No lockout.' }]),
    },
    { review: { maxRefinements: 0, proof: 'off' } },
  );
  const { call } = await connectMcp(box, 'workflow');
  const finish = async (input) => {
    const { runId } = await call('workflow_start', input);
    for (;;) {
      const { result } = await call('workflow_poll', { run: runId, wait_seconds: 50 });
      if (result) return result;
    }
  };

  expect(await finish({ workflow: 'orch', target: '10' })).toMatchObject({ questions: [{ text: 'Which table?' }] });
  expect((await finish({ workflow: 'answer', target: 'The staff table' })).outcome).toBe('below-threshold');
  expect(agent.calls('implement')[1].prompt).toContain('The staff table');

  expect((await finish({ workflow: 'orch', target: '10', revise: 'Lock after 3' })).outcome).toBe('below-threshold');
  expect(
    agent
      .calls()
      .slice(-2)
      .map(({ step, prompt }) => [step, prompt.includes('Lock after 3')]),
  ).toEqual([
    ['fix', true],
    ['review-code', true],
  ]);

  expect(await call('workflow_accept')).toMatchObject({ outcome: 'accepted', files: ['login.js'] });
  expect(await call('workflow_undo')).toMatchObject({ outcome: 'undone' });
  expect(box.read('login.js')).toBe('one\n');
});
