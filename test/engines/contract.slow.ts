// What every engine must do, shown with the real programs and a loopback model.
import { describe, expect, test } from 'vitest';
import { TASK_PATH } from '../support/documents.ts';
import { ENGINES, projectOn } from '../support/engines.ts';
import { writtenPid } from '../support/index.ts';
import { codeReview } from '../support/replies.ts';

describe.each(Object.entries(ENGINES))('%s', (_, engine) => {
  test('replies, edits, cannot write in a read-only step, and reports cost', async () => {
    const review = { write: { 'by-reviewer': '1' }, run: 'touch by-shell', reply: codeReview(96) };
    const { box, model } = await projectOn([engine], { 'review-code': review }, { verify: ['test -f login.js'] });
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
    const { box } = await projectOn([engine], { implement });
    box.write({ [TASK_PATH]: `${box.read(TASK_PATH)}Mine.\n` });
    expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed' });
    expect(box.read(TASK_PATH)).toContain('Mine.');
  });

  test('a stop ends the agent and its shell, and counts its cost', async () => {
    const implement = { write: { 'a.js': '1' }, run: `echo $$ > pid; exec sleep 600.${process.pid}` };
    const { box } = await projectOn([engine], { implement });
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
  const { box, model } = await projectOn([ENGINES['Claude Code'], ENGINES.Codex], {});
  const { stdout, stderr } = await box.lemnos('orch', '10', 'sonnet', 'codex:judge');
  expect(stderr).toMatch(/executor on sonnet.*reviewer on codex:judge/s);
  expect(stdout).toMatch(/The code passed.*Cost +\$0\.\d+, and 1100 tokens of unknown cost/s);
  expect(model.turns().map(({ model }) => model)).toEqual([expect.stringContaining('sonnet'), 'judge']);
  expect((await box.lemnos('doctor')).stdout).toMatch(/opencode not installed, claude 2\.\d+\.\d+, codex 0\.\d+/);
});
