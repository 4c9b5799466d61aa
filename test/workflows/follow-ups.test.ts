import { expect, test } from 'vitest';
import { orchWorkflow } from '../../lib/workflows/orch/workflow.ts';
import { planWorkflow } from '../../lib/workflows/plan/workflow.ts';
import { enter } from '../../lib/workflows/workflow.ts';
import { releasedTemplates } from '../contract/released-templates.ts';
import { sandbox } from '../support/index.ts';
import { codeReview, plan, planReview } from '../support/replies.ts';
import { agentOn, openRun } from '../support/run.ts';
import { completeScript } from '../support/script.ts';

const [TASK, PLAN] = ['.task/0010-login.md', '.plan/0010-login.md'];
const ONE_REPAIR_EACH = {
  'review-plan': [
    planReview(70, [
      { kind: 'architecture', text: 'Name the store' },
      { kind: 'implementation', text: 'Plan the lockout' },
    ]),
    planReview(95, [{ kind: 'implementation', text: 'Mind the clock' }]),
  ],
  'review-code': [codeReview(70, [{ text: 'Lock the account' }]), codeReview()],
};

/** A run on an engine that can continue. Each turn is logged with its conversation's number and the text sent. */
async function runOn(script, files = {}) {
  const box = sandbox({ [TASK]: '# Task 0010: Login\n\nNobody can log in.\n', ...files });
  const moves = completeScript(script);
  const turns = [];
  let conversations = 0;
  async function run({ step, continues, prompt, onConversation }) {
    const conversation = continues?.conversation ?? `${++conversations}`;
    onConversation(conversation);
    turns.push({ name: `${step} ${conversation}`, text: continues?.prompt ?? prompt });
    const { reply, write = {} } = moves[step].length > 1 ? moves[step].shift() : moves[step][0];
    box.write(write);
    return reply;
  }
  const roles = ['architect', 'planner', 'coder', 'reviewer'].map((role) => [role, agentOn('a/one')]);
  const having = (text) => turns.flatMap((turn) => (turn.text.includes(text) ? turn.name : []));
  return { box, having, run: await openRun(box, { run }, Object.fromEntries(roles), { verify: ['true'] }) };
}

async function planAndImplement(run) {
  await enter(planWorkflow, run.within('plan'), { task: TASK });
  return enter(orchWorkflow, run.within('orch'), { task: TASK, plan: PLAN });
}

test('each agent goes on in its own conversation, and is sent only what is new', async () => {
  const { run, having } = await runOn(ONE_REPAIR_EACH);
  expect(await planAndImplement(run)).toMatchObject({ outcome: 'passed' });

  const fresh = ['architecture 1', 'plan 2', 'review-plan 3', 'refine-architecture 4', 'implement 5', 'review-code 6'];
  expect(having('Nobody can log in')).toEqual(fresh);
  expect(having('Plan the lockout')).toEqual(['refine-plan 2']);
  expect(having('Two modules')).toEqual(['refine-plan 2', 'review-plan 3', 'implement 5', 'review-code 6']);
  expect(having('Lock the account')).toEqual(['fix 5', 'review-code 6']);
});

test('a coder starts afresh when its work has got a plan, but not when that was only ticked', async () => {
  const { box, run, having } = await runOn({});
  const tree = box.git('rev-parse', 'HEAD^{tree}').trim();
  const earlier = { baseline: { tree, head: tree, checks: [] }, issues: [{ text: 'Lock the account' }] };

  await enter(orchWorkflow, run.within('small'), { task: TASK });
  box.write({ [PLAN]: plan('Count the tries.') });
  await enter(orchWorkflow, run.within('planned'), { task: TASK, plan: PLAN, earlier });
  box.write({ [PLAN]: box.read(PLAN).replace('[ ]', '[x]') });
  await enter(orchWorkflow, run.within('sent-back'), { task: TASK, plan: PLAN, earlier });

  const ofCoder = (text) => having(text).filter((name) => name.startsWith('fix'));
  expect([ofCoder('Lock the account'), ofCoder('Count the tries')]).toEqual([['fix 3', 'fix 3'], ['fix 3']]);
});

test("a project's copies of the first release's templates still work, and get the plan's open remarks", async () => {
  const { run, having } = await runOn(ONE_REPAIR_EACH, releasedTemplates);
  expect(await planAndImplement(run)).toMatchObject({ outcome: 'passed' });

  expect(having('Nobody can log in')).toEqual(having(''));
  expect(having('Lock the account')).toEqual(['fix 5', 'review-code 6']);
  expect(having('Mind the clock')).toEqual(['implement 5', 'review-code 6']);
});
