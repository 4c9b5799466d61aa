import { appendFileSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createLemnos } from '../../lib/index.ts';
import { isAlive, scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, withPlan, withTask } from '../support/documents.ts';
import { sandbox, writtenPid } from '../support/index.ts';
import { codeReview, planReview } from '../support/replies.ts';

const journalOf = (box, runId = box.list('.lemnos/runs').at(-1)) => box.path(`.lemnos/runs/${runId}/journal.jsonl`);

test('after kill -9 and a torn line, no process is left, and resume repeats no finished turn', async () => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box, {
    implement: { write: { 'login.js': '1' }, costUsd: 1 },
    'review-code': [{ run: 'setsid sleep 600 & echo $! > pid; wait' }, { costUsd: 0.5 }],
  });
  const run = box.lemnos('orch', '10');
  const pid = await writtenPid(box);
  run.kill('SIGKILL');
  await run;

  await expect.poll(() => [pid, agent.calls('review-code')[0].pid].some(isAlive)).toBe(false);
  expect((await box.json('status')).runs).toMatchObject([{ status: 'interrupted' }]);
  appendFileSync(journalOf(box), '{"type":"turn-ended","turn":2,"rep');

  expect(await box.json('resume')).toMatchObject({ outcome: 'passed', costUsd: 1.5 });
  expect(agent.steps()).toEqual(['implement', 'review-code', 'review-code']);
});

test('cut after any line of its journal, a run resumes to the same result and pays only for what is missing', async () => {
  const box = sandbox(withTask);
  const script = {
    'review-plan': { reply: planReview(80, [{ kind: 'implementation', text: 'More' }]), costUsd: 0.25 },
  };
  scriptAgent(box, script);
  box.configure({ review: { maxRefinements: 1 } });
  const lemnos = createLemnos({ directory: box.root });
  const whole = await lemnos.plan({ task: '10' });
  const [lines, plan] = [readFileSync(journalOf(box), 'utf8').split(/(?<=\n)/), box.read(PLAN_PATH)];

  for (let kept = 1; kept < lines.length; kept++) {
    const journal = lines.slice(0, kept).join('');
    writeFileSync(journalOf(box), journal);
    if (!journal.includes('"saved"') && kept % 2 === 0) rmSync(box.path('.plan'), { recursive: true });
    if (kept === 1) rmSync(box.path('.plan'), { recursive: true, force: true });
    const agent = scriptAgent(box, script);

    expect(await lemnos.resume()).toMatchObject({
      outcome: 'below-threshold',
      rounds: whole.rounds,
      files: whole.files,
    });
    expect(agent.calls().length + (journal.match(/"turn-ended"/g)?.length ?? 0)).toBe(5);
    expect(box.read(PLAN_PATH)).toBe(plan);
  }
});

test('a task that was written just before the kill is not written again', async () => {
  const box = sandbox();
  scriptAgent(box);
  await box.lemnos('task', 'x');
  writeFileSync(journalOf(box), readFileSync(journalOf(box), 'utf8').replace(/^.*"key":"created".*$[\s\S]*/m, ''));
  expect(await box.json('resume')).toMatchObject({ outcome: 'passed', files: ['.task/0010-user-login.md'] });
  expect(box.list('.task')).toHaveLength(1);
});

test('used attempts stay used', async () => {
  const box = sandbox(withTask);
  const agent = scriptAgent(box, { architecture: ['bad', 'bad', { hang: true }, 'bad'] });
  const run = box.lemnos('plan', '10');
  await expect.poll(() => agent.calls().length).toBe(3);
  run.kill('SIGKILL');
  await run;
  expect([(await box.lemnos('resume')).exitCode, (await box.lemnos('resume')).exitCode, agent.calls().length]).toEqual([
    1, 1, 4,
  ]);
});

test.each([
  ['lemnos stop', (box) => box.lemnos('stop')],
  ['Ctrl-C', (_, run) => run.kill('SIGINT')],
])('%s ends the run and all that its agent started', async (_, stop) => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box, {
    implement: [{ run: 'setsid sleep 600 & echo $! > pid; wait' }, { write: { 'login.js': '1' } }],
  });
  const run = box.lemnos('orch', '10', '--json');
  const pid = await writtenPid(box);
  expect((await box.lemnos('orch', '10')).stderr).toContain('Another run is changing this working tree');

  await stop(box, run);

  const { exitCode, stdout } = await run;
  expect([exitCode, JSON.parse(stdout).outcome, isAlive(pid), agent.calls().length]).toEqual([4, 'stopped', false, 1]);
  expect((await box.json('resume')).outcome).toBe('passed');
});

test('the budget stops a run between turns, until resume is given more', async () => {
  const box = sandbox(withTask);
  const agent = scriptAgent(box, {
    architecture: [{ exit: 1, costUsd: 0.6 }, { costUsd: 0.6 }],
    plan: { costUsd: 0.6 },
  });
  expect(await box.json('plan', '10', '--budget', '1')).toMatchObject({ outcome: 'stopped', costUsd: 1.2 });
  expect([(await box.lemnos('resume')).exitCode, agent.calls().length]).toEqual([4, 2]);
  expect(await box.json('resume', '--budget', '5')).toMatchObject({ outcome: 'passed', costUsd: 1.8 });
  expect(agent.steps()).toEqual(['architecture', 'architecture', 'plan', 'review-plan']);
});

test.each([
  ['the budget in mid-turn', { costUsd: 11, hang: true }, {}, 'stopped', 'budget of $10.00'],
  ['the token cap', { tokens: 900, exit: 1 }, { maxTokens: 1000 }, 'stopped', '1800 of 1000 tokens'],
  [
    'a stall',
    { hang: true },
    { maxAttempts: 1, timeouts: { stallMinutes: 0.01 } },
    'failed',
    'no progress for 0.01 minutes',
  ],
  [
    'the hard cap',
    { run: 'while :; do echo busy >&2; sleep 0.1; done' },
    { maxAttempts: 1, timeouts: { turnMinutes: 0.02 } },
    'failed',
    'over 0.02 minutes',
  ],
])('a turn is ended by %s', async (_, task, settings, outcome, message) => {
  const box = sandbox();
  scriptAgent(box, { task });
  box.configure(settings);
  expect(await box.json('task', 'x')).toMatchObject({ outcome, message: expect.stringContaining(message) });
});

test('a missing opencode gets one line on what to do', async () => {
  const box = sandbox();
  box.configure({ engine: { type: 'opencode', command: ['no-such-opencode'] } });
  const { exitCode, stdout } = await box.lemnos('task', 'x');
  expect([exitCode, stdout.split('\n')[0]]).toEqual([
    1,
    expect.stringMatching(/^Cannot find no-such-opencode\. Install it with/),
  ]);
});

test("an edit made after a kill in the coder's turn is not undone with the round that it spoiled", async () => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box, { fix: [{ hang: true }, {}], 'review-code': codeReview(80) });
  box.configure({ verify: ['! test -e mine.js'], review: { maxRefinements: 1 } });
  const run = box.lemnos('orch', '10');
  await expect.poll(() => agent.calls('fix').length).toBe(1);
  run.kill('SIGKILL');
  await run;
  const longAgo = new Date(Date.now() - 60_000);
  utimesSync(join(dirname(journalOf(box)), 'heartbeat'), longAgo, longAgo);
  box.write({ 'mine.js': 'Half written.\n' });

  expect([(await box.json('resume')).outcome, box.exists('mine.js')]).toEqual(['below-threshold', true]);
});
