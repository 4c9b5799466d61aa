// What every engine must do, shown with the real programs and a loopback model.
import { describe, expect, onTestFinished, test } from 'vitest';
import { TASK_PATH, withPlan } from '../support/documents.ts';
import { ENGINES } from '../support/engines.ts';
import { sandbox, writtenPid } from '../support/index.ts';
import { startModel } from '../support/model.ts';
import { codeReview, task } from '../support/replies.ts';

async function setUp(engines, script, settings = {}) {
  const box = sandbox(withPlan);
  const model = await startModel(script);
  onTestFinished(() => model.stop());
  for (const { install } of engines) install(box.env, model.url);
  box.configure({ engine: engines[0].engine, ...settings });
  return { box, model };
}

describe.each(Object.entries(ENGINES))('%s', (name, engine) => {
  test('replies, edits, cannot write in a read-only step, and reports cost', async () => {
    const review = { write: { 'by-reviewer': '1' }, run: 'touch by-shell', reply: codeReview(96) };
    const { box, model } = await setUp([engine], { 'review-code': review }, { verify: ['test -f login.js'] });
    // What the user allows Codex in their own work does not hold for a reviewer.
    box.write({ '../home/.codex/rules/default.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n' });

    const result = await box.json('orch', '10');

    expect(result).toMatchObject({ outcome: 'passed', score: 96, files: ['login.js'], verified: true });
    expect(model.requests.at(-1).toolResults).toHaveLength(2);
    expect([box.exists('by-reviewer'), box.exists('by-shell')]).toEqual([false, false]);
    // Five answers of 1,000 tokens in and 100 out. Claude Code has its own prices.
    expect(result.tokens).toBe(5500);
    expect(result.costUsd).toEqual(engine.engine.type === 'claude' ? expect.toSatisfy((cost) => cost > 0) : 0.0225);
  });

  test("a coder's git cannot discard the user's edits", async () => {
    const implement = { write: { 'a.js': '1' }, run: 'git -C . checkout -- .' };
    const { box } = await setUp([engine], { implement });
    box.write({ [TASK_PATH]: `${box.read(TASK_PATH)}Mine.\n` });
    expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed' });
    expect(box.read(TASK_PATH)).toContain('Mine.');
  });

  test('a 401 fails at once, even with a fallback', async () => {
    const agents = { writer: ['scripted/grok-code', 'scripted/standard'] };
    const { box, model } = await setUp([engine], { task: { status: 401 } }, { agents });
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
    const { box, model } = await setUp([engine], { task: { status, onlyFor: 'grok-code', reply: task() } }, settings);
    const { stderr, exitCode } = await box.lemnos('task', 'x');
    expect([exitCode, stderr]).toEqual([0, expect.stringMatching(`unavailable: .*${cause}`)]);
    expect(model.requests.at(-1).model).toContain('standard');
  });

  test('a hang ends at the no-progress timeout, and the step before it is paid for', async () => {
    const settings = { maxAttempts: 1, timeouts: { stallMinutes: 0.1, slowFactor: 1 } };
    const { box, model } = await setUp([engine], { task: { run: 'true', hang: true } }, settings);
    expect(await box.json('task', 'x')).toMatchObject({
      outcome: 'failed',
      message: expect.stringContaining('no progress for 0.1 minutes'),
      tokens: 1100,
      costUsd: expect.toSatisfy((cost) => cost > 0),
    });
    expect(model.turns('task')).toHaveLength(1);
    await expect.poll(() => box.processes()).toEqual([]);
  });

  test('a stop ends the agent and its shell, and counts its cost', async () => {
    const implement = { write: { 'a.js': '1' }, run: `echo $$ > pid; exec sleep 600.${process.pid}` };
    const { box } = await setUp([engine], { implement });
    const running = box.json('orch', '10');
    await writtenPid(box);
    await expect.poll(() => box.processes(`600.${process.pid}`)).not.toEqual([]);

    await box.lemnos('stop');

    const { outcome, tokens, costUsd } = await running;
    // Some count an answer only once its tool has finished.
    expect([outcome, tokens >= 1100, costUsd > 0]).toEqual(['stopped', true, true]);
    await expect.poll(() => box.processes()).toEqual([]);
  });
});

test('one vendor writes and another reviews, and cost that is unknown is said to be', async () => {
  const { box, model } = await setUp([ENGINES['Claude Code'], ENGINES.Codex], {});
  const { stdout, stderr } = await box.lemnos('orch', '10', 'sonnet', 'codex:judge');
  expect(stderr).toMatch(/executor on sonnet.*reviewer on codex:judge/s);
  expect(stdout).toMatch(/The code passed.*Cost +\$0\.\d+, and 1100 tokens of unknown cost/s);
  expect(model.turns().map(({ model }) => model)).toEqual([expect.stringContaining('sonnet'), 'judge']);
  expect((await box.lemnos('doctor')).stdout).toMatch(/opencode not installed, claude 2\.\d+\.\d+, codex 0\.\d+/);
});
