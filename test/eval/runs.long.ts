import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, scriptAgent } from '../support/agent.ts';
import { startModel } from '../support/model.ts';
import { installOfflineOpencode } from '../support/opencode-environment.ts';
import { ADDS, mathHistory, source, tests } from './history.ts';

const FIXED = { 'math.js': source('a + b', 'a / 2') };

test('a killed eval goes on, and pays for no finished turn again', async () => {
  const { box, addFix } = mathHistory();
  box.write({ '.lemnos/eval/cases.yaml': `- commit: ${addFix}\n  request: Mend the sum\n` });
  const agent = scriptAgent(box, {
    bare: { write: FIXED, costUsd: 1 },
    plan: { costUsd: 0.5 },
    implement: [{ hang: true }, { write: { ...FIXED, 'test/math.test.js': tests(ADDS) } }],
  });
  const command = ['eval', '--arms', 'bare,full', '--concurrency', '1'];

  const killed = box.lemnos(...command);
  await expect.poll(() => agent.calls('implement')).toHaveLength(1);
  expect((await box.lemnos('status')).stdout).toContain('1 of 2 attempts');
  killed.kill('SIGKILL');
  await killed;
  await expect.poll(() => isAlive(agent.calls('implement')[0].pid)).toBe(false);
  const result = await box.json(...command);

  expect(agent.steps().join(' ')).toBe('bare task architecture plan review-plan implement implement review-code');
  expect(agent.calls('task')[0].prompt).toContain('Mend the sum');
  expect(result).toMatchObject({
    outcome: 'passed',
    costUsd: 1.5,
    unreported: true,
    arms: {
      bare: { solved: 1, turns: 1, costUsd: 1 },
      full: { solved: 1, passedAndSolved: 1, turns: 7, costUsd: 0.5, evidence: { proven: { cases: 1, solved: 1 } } },
    },
  });
  // Only one of its turns had a price.
  expect(result.arms.full.costPerSolvedUsd).toBeNull();
  expect(result.report).toMatch(/^full .* over \$0\.50 +- +7 /m);
  const patch = box.read(`.lemnos/eval/${result.runId}/1-full/patch.diff`);
  expect(patch.match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(['math.js', 'test/math.test.js']);
  expect(readdirSync(join(box.home, '.local/state/lemnos/eval'))).toEqual([]);
});

test('clean removes the repositories of an abandoned eval, which can still be resumed', async () => {
  const { box, addFix } = mathHistory();
  box.write({ '.lemnos/eval/cases.yaml': `- commit: ${addFix}\n` });
  const agent = scriptAgent(box, { bare: [{ hang: true }, { write: FIXED }] });
  const work = join(box.home, '.local/state/lemnos/eval');
  const ofAnotherProject = '20200101-000000-eval-abcdef';
  mkdirSync(join(work, ofAnotherProject), { recursive: true });
  box.env.TMPDIR = box.home;
  const removedBy = async (...flags) => (await box.json('clean', ...flags)).scratchCopies;

  const running = box.json('eval', '--arms', 'bare');
  await expect.poll(() => agent.calls('bare')).toHaveLength(1);
  expect(await removedBy('--days', '0')).toEqual([]);
  await box.lemnos('stop');
  const { runId } = await running;

  expect(await removedBy()).toEqual([]);
  expect(await removedBy('--days', '0', '--dry-run')).toEqual([join(work, runId)]);
  expect(readdirSync(work)).toEqual([ofAnotherProject, runId]);
  expect(await removedBy('--days', '0')).toEqual([join(work, runId)]);
  expect(readdirSync(work)).toEqual([ofAnotherProject]);
  expect(await box.json('resume')).toMatchObject({ runId, outcome: 'passed', arms: { bare: { solved: 1 } } });
});

test('neither the end of the budget nor an outage counts against an arm', async () => {
  const { box, addFix, halfFix } = mathHistory();
  box.write({ '.lemnos/eval/cases.yaml': `- commit: ${addFix}\n- commit: ${halfFix}\n` });
  box.configure({ outage: { maxWaits: 0 } });
  const fixes = { write: FIXED, costUsd: 1 };
  scriptAgent(box, { bare: [fixes, { exit: 75 }, fixes] });

  const stopped = await box.lemnos('eval', '--arms', 'bare', '--concurrency', '1', '--budget', '1');
  expect(stopped.exitCode).toBe(4);
  expect(stopped.stdout).toMatch(/budget of \$1.00 is used up.*not run.*bare +1 of 1.*Not every attempt/s);
  expect(await box.json('resume', '--budget', '5')).toMatchObject({ outcome: 'failed', arms: { bare: { cases: 1 } } });
  expect(await box.json('resume')).toMatchObject({ outcome: 'passed', costUsd: 2, arms: { bare: { solved: 2 } } });

  // The fewest turns of two cases on `full` are 12, and the eval above has put a turn at $1.
  expect(await box.json('eval', '--dry-run', '--arms', 'full')).toMatchObject({ turns: 12, estimateUsd: 12 });
});

test('SWE-bench instances go through the real opencode, and come out as predictions', async ({ onTestFinished }) => {
  const { box, addFix } = mathHistory();
  const model = await startModel({ chat: { write: FIXED } });
  onTestFinished(() => model.stop());
  installOfflineOpencode(box.env, model.url);
  const instance = {
    instance_id: 'acme__math-1',
    base_commit: box.git('rev-parse', `${addFix}^`),
    problem_statement: 'add(2, 3) gives -1',
    patch: box.git('diff', `${addFix}^!`, '--', 'math.js'),
    test_patch: box.git('diff', `${addFix}^!`, '--', 'test'),
  };
  const foreign = { ...instance, instance_id: 'other__repo-2', base_commit: 'f'.repeat(40) };
  box.write({ 'swe.jsonl': [instance, foreign].map((line) => `${JSON.stringify(line)}\n`).join('') });

  const refused = await box.lemnos('eval', '--cases', 'swe.jsonl', '--arms', 'bare=nobody');
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('called "nobody"') });
  const result = await box.json('eval', '--cases', 'swe.jsonl', '--arms', 'bare=haiku');

  expect(result.arms['bare=haiku']).toMatchObject({ cases: 1, solved: 1, costUsd: 0.009 });
  expect(result.skipped).toEqual([{ id: 'other__repo-2', reason: expect.stringContaining('has no commit') }]);
  expect(model.turns()).toMatchObject([{ model: 'claude-haiku', prompt: 'add(2, 3) gives -1' }]);
  const prediction = JSON.parse(box.read(`.lemnos/eval/${result.runId}/predictions-bare-haiku.jsonl`));
  expect(prediction).toMatchObject({ instance_id: 'acme__math-1', model_name_or_path: 'lemnos-bare-haiku' });
  box.write({ 'model.patch': prediction.model_patch });
  box.git('checkout', '--quiet', instance.base_commit);
  box.git('apply', 'model.patch');
  expect(box.read('math.js')).toBe(FIXED['math.js']);
});
