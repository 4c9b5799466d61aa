import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { withFeature } from '../support/documents.ts';
import { landed } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { connectMcp } from '../support/mcp.ts';
import { closing } from '../support/orch.ts';
import { fleetProject, waitFor } from './fixture.ts';

/** A project whose first ticket is high risk. */
async function riskyProject(work, script = {}) {
  const project = await fleetProject(work, script, { fleet: { approveHighRisk: true, maxFailuresInARow: 1 } });
  const path = '.task/10-part-1.md';
  project.box.write({ [path]: project.box.read(path).replace('\n', '\n\n**Risk:** High\n') });
  return project;
}

test('only the ticket that asks waits, the fleet ends with 4, and the answer starts it again', async () => {
  const { box, steps } = await riskyProject([{}, {}, { after: [1] }]);

  const { exitCode, stdout } = await box.lemnos('fleet', 'run');

  expect([exitCode, steps('T-001'), landed(box)]).toEqual([4, [], ['feat(T-002): Part 2']]);
  const [jobs, ticket] = await Promise.all([box.lemnos('fleet', 'jobs'), box.lemnos('ticket', 'get', 'T-001')]);
  for (const text of [stdout, jobs.stdout, ticket.stdout])
    expect(text).toMatch(/high risk.*1\. Approve.*lemnos answer <text> --run T-001/s);
  expect((await box.json('status')).questions).toMatchObject([{ name: 'T-001' }]);
  expect(await box.json('fleet', 'run')).toMatchObject({
    cause: 'question',
    questions: [{ ticket: 'T-001' }],
    costUsd: 0,
  });

  expect((await box.json('answer', 'perhaps')).questions[0].text).toContain('neither yes nor no');
  expect([(await box.lemnos('answer', '1')).exitCode, landed(box).length]).toEqual([0, 3]);
});

test('a running fleet takes an answered ticket up at once', async () => {
  const { box, store } = await riskyProject([{}, {}], { 'T-002 review-code': { run: waitFor('go') } });
  const fleet = box.lemnos('fleet', 'run');
  await expect.poll(() => box.json('fleet', 'jobs'), { timeout: 60_000 }).toMatchObject([{ state: 'WAITING' }, {}]);

  expect(await box.json('answer', 'yes', '--run', 't-001')).toMatchObject({ running: true });

  await expect.poll(() => store.get('T-001').status, { timeout: 60_000 }).toBe('done');
  writeFileSync(join(box.home, 'go'), '');
  expect([(await fleet).exitCode, landed(box).length]).toEqual([0, 2]);
});

test('a declined ticket stays blocked, and is asked about again once it is cleared', async () => {
  const { box, store, steps } = await riskyProject([{}]);
  await box.lemnos('fleet', 'waves-start');

  expect((await box.lemnos('answer', 'no')).stdout).toMatch(/declined.*clear-blocked T-001/s);
  expect([store.get('T-001').blocked, (await box.lemnos('answer', 'yes')).exitCode]).toEqual([true, 2]);

  await box.lemnos('ticket', 'clear-blocked', 'T-001');
  expect([(await box.json('fleet', 'run')).cause, steps('T-001')]).toEqual(['question', []]);
});

test('auto --approve makes no ticket until the tasks are approved', async () => {
  const box = sandbox(withFeature);
  const agent = scriptAgent(box);
  box.configure({ verify: ['true'] });

  const { exitCode, stdout } = await box.lemnos('auto', '.feature/100-accounts.md', '--approve');

  expect([exitCode, stdout]).toEqual([
    4,
    expect.stringMatching(/2 tasks.*- Sign up.*No cost estimate yet.*budget is \$25/s),
  ]);
  expect(await box.json('answer', '2')).toMatchObject({ outcome: 'stopped', cause: 'declined' });
  expect(await box.json('resume')).toMatchObject({ cause: 'question' });
  expect([agent.steps(), await box.json('fleet', 'jobs')]).toEqual([['decompose'], []]);

  expect([(await box.lemnos('answer', 'approve')).exitCode, landed(box).length]).toEqual([0, 2]);
});

test("in auto, a coder's question is no failure, and the answer costs no turn twice", async () => {
  const box = sandbox(withFeature);
  const blocked = closing({ status: 'blocked', question: 'Which table?', options: ['users', 'staff'] });
  const agent = scriptAgent(box, { 'T-002 implement': [blocked, { write: { 'signup.js': '1' } }] });
  box.configure({ verify: ['true'], fleet: { maxFailuresInARow: 1 } });

  const waiting = await box.json('auto', '.feature/100-accounts.md');

  expect(waiting).toMatchObject({ cause: 'question', questions: [{ ticket: 'T-002', text: 'Which table?' }] });
  expect(box.read('.feature/100-progress.md')).toContain('waits for your answer');
  const before = agent.steps();

  expect(await box.json('answer', '2', '--run', waiting.runId)).toMatchObject({ outcome: 'passed' });
  expect(agent.steps().slice(before.length - 1, before.length + 2)).toEqual(['implement', 'implement', 'review-code']);
  expect(agent.calls('implement')[1].prompt).toContain('staff');
  expect(box.read('.feature/100-decisions.md')).not.toContain('again');
});

test('an answer over MCP starts the waves again, which plan the ticket anew', async () => {
  const { box } = await riskyProject([{}, { after: [1] }]);
  expect((await box.lemnos('fleet', 'waves-start')).exitCode).toBe(4);
  const mcp = await connectMcp(box);

  await mcp.call('workflow_start', { workflow: 'answer', target: 'yes' });

  await expect
    .poll(() => box.json('status'), { timeout: 120_000 })
    .toMatchObject({
      questions: [],
      runs: expect.arrayContaining([expect.objectContaining({ workflow: 'fleet', status: 'passed' })]),
    });
  expect(landed(box)).toHaveLength(2);
});
