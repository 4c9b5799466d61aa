import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../support/agent.ts';
import { landed, leftovers } from '../support/fleet.ts';
import { afterGit } from '../support/git.ts';
import { fleetProject, waitFor } from './fixture.ts';

const HELD = { implement: { write: { 'login{ticket}.js': '1' }, run: waitFor('go') } };
const release = (box) => box.write({ '../home/go': '' });
const states = async (box) => (await box.json('fleet', 'jobs')).map(({ state }) => state);

test('the longest path starts first, within the slots, and never beside a ticket with the same files', async () => {
  const work = [{}, { files: ['src/'] }, { files: ['src/a.js'] }, { after: [3] }, {}];
  const { box, agent } = await fleetProject(work, HELD, { fleet: { concurrency: 2 } });
  const { order, estimateUsd } = await box.json('fleet', 'run', '--dry-run');
  expect([order.map(({ wave, id }) => `${wave} ${id}`), estimateUsd]).toEqual([
    ['1 T-003', '1 T-001', '2 T-002', '2 T-004', '3 T-005'],
    null,
  ]);

  const run = box.lemnos('fleet', 'run');
  await expect.poll(() => agent.calls().length).toBe(2);
  expect((await box.json('fleet', 'jobs')).map(({ ticket_id }) => ticket_id)).toEqual(['T-001', 'T-003']);
  release(box);
  const { exitCode, stderr } = await run;
  expect([exitCode, landed(box).length, stderr.includes('\x1b'), stderr]).toEqual([
    0,
    5,
    false,
    expect.stringContaining('T-005 landed\n'),
  ]);
});

test('the budget counts every turn, and the next start goes on without paying twice', async () => {
  const paid = {
    implement: { write: { 'login{ticket}.js': '1' }, costUsd: 1 },
    'review-code': [{ reply: 'junk', costUsd: 1 }, { costUsd: 1 }],
  };
  const { box, store, steps } = await fleetProject([{}, { after: [1] }, { after: [2] }], paid, {
    fleet: { budgetUsd: 2, maxJobs: 1 },
  });

  const first = await box.lemnos('fleet', 'run', '--json');
  expect([first.exitCode, JSON.parse(first.stdout).costUsd, store.get('T-001')]).toMatchObject([
    4,
    2,
    { blocked: false, assignee: null },
  ]);
  expect([(await box.lemnos('resume')).exitCode, steps('T-001').length]).toEqual([4, 2]);

  expect(await box.json('fleet', 'run', '--budget', '9')).toMatchObject({
    outcome: 'stopped',
    costUsd: 1,
    message: expect.stringContaining('fleet.maxJobs'),
  });
  expect(steps('T-001')).toEqual(['implement', 'review-code', 'review-code', 'review-stage']);
  expect(await box.json('fleet', 'run', '--dry-run')).toMatchObject({ estimateUsd: 3, samples: 1 });
});

test('four failures in a row end the fleet', async () => {
  const { box, store } = await fleetProject(
    [{}, {}, {}, {}, {}],
    { implement: { exit: 1 } },
    { fleet: { concurrency: 1 }, settings: { maxAttempts: 1 } },
  );
  expect(await box.json('fleet', 'run')).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('4 tickets failed in a row'),
  });
  expect(store.all().map(({ blocked }) => blocked)).toEqual([true, true, true, true, false]);
});

test('an engine that cannot start blocks no ticket', async () => {
  const { box, store } = await fleetProject(
    [{}, {}],
    {},
    { settings: { engine: { type: 'command', command: ['no-such-agent'] } } },
  );
  expect(await box.json('fleet', 'run')).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('Cannot start no-such-agent'),
  });
  expect(store.all().map(({ blocked, assignee }) => [blocked, assignee])).toEqual([
    [false, null],
    [false, null],
  ]);
});

test('the stop file ends turns in flight, and keeps the fleet stopped until it is deleted', async () => {
  const { box, agent } = await fleetProject([{}, {}], HELD);
  const run = box.lemnos('fleet', 'run');
  await expect.poll(() => agent.calls().length).toBe(2);
  box.write({ '.lemnos/stop': '' });

  expect([(await run).exitCode, agent.calls().some(({ pid }) => isAlive(pid)), await states(box)]).toEqual([
    4,
    false,
    ['STOPPED', 'STOPPED'],
  ]);
  expect(await box.lemnos('fleet', 'run')).toMatchObject({
    exitCode: 4,
    stdout: expect.stringContaining('Delete it to go on'),
  });

  rmSync(box.path('.lemnos/stop'));
  release(box);
  expect([(await box.lemnos('fleet', 'run')).exitCode, leftovers(box)]).toEqual([0, []]);
});

test('any process can stop one job, or shut the fleet down and undo that', async () => {
  const { box, agent, store } = await fleetProject([{}, {}], HELD);
  const run = box.lemnos('fleet', 'run');
  await expect.poll(() => agent.calls().length).toBe(2);
  expect((await box.lemnos('fleet', 'reset', 'T-001')).stderr).toContain('is running');
  expect((await box.lemnos('fleet', 'dispatch', 'T-001')).stderr).toContain('in flight');

  await box.lemnos('fleet', 'stop', 'T-001');
  await expect.poll(() => states(box)).toEqual(['STOPPED', 'RUNNING']);
  expect(await box.json('fleet', 'shutdown', '--reason', 'upgrade')).toMatchObject({
    maintenance: true,
    paused: ['T-002'],
    in_flight_residue: [],
  });
  expect([(await run).exitCode, store.get('T-002').status, agent.calls().length]).toEqual([4, 'paused', 2]);
  expect(box.git('show', 'lemnos/job/my-projet/T-002:loginT-002.js')).toBe('1');
  expect((await box.lemnos('fleet', 'run')).stderr).toContain('shut down (upgrade)');

  await box.lemnos('fleet', 'shutdown', '--undo');
  release(box);
  await box.lemnos('fleet', 'run');
  expect(landed(box)).toHaveLength(2);
});

test('two fleets never run one ticket', async () => {
  const { box, agent } = await fleetProject([{}, {}, {}, {}, { after: [1, 4] }], {}, { fleet: { concurrency: 3 } });
  const runs = await Promise.all([box.lemnos('fleet', 'run'), box.lemnos('fleet', 'run')]);
  expect([runs.map(({ exitCode }) => exitCode), landed(box).length, agent.calls().length, leftovers(box)]).toEqual([
    [0, 0],
    5,
    15,
    [],
  ]);
});

test('after kill -9, the next start goes on where each job was, past stale git locks', async () => {
  const { box, agent, steps, history } = await fleetProject([{}, {}], {
    'T-001 review-stage': [{ hang: true }, {}],
    'T-002 review-code': [{ hang: true }, {}],
  });
  const run = box.lemnos('fleet', 'run');
  await expect.poll(() => agent.calls().length).toBe(5);
  run.kill('SIGKILL');
  await expect.poll(() => agent.calls().some(({ pid }) => isAlive(pid))).toBe(false);
  expect(await states(box)).toEqual(['INTERRUPTED', 'INTERRUPTED']);
  box.write({ '.git/worktrees/T-002/index.lock': '', '.git/refs/heads/lemnos/integration.lock': '' });

  expect((await box.lemnos('fleet', 'run')).exitCode).toBe(0);

  expect([steps('T-001'), steps('T-002')]).toEqual([
    ['implement', 'review-code', 'review-stage', 'review-stage'],
    ['implement', 'review-code', 'review-code', 'review-stage'],
  ]);
  expect(history('T-001').filter((action) => action.startsWith('advanced'))).toHaveLength(1);
  expect([landed(box).length, leftovers(box)]).toEqual([2, []]);
});

test('killed just after the branch moved, a job is not merged twice', async () => {
  const { box, agent, store } = await fleetProject([{}]);
  const hasLanded = 'git log -1 lemnos/integration | grep -q T-001';
  afterGit(box, 'update-ref', `${hasLanded} && mkdir "$HOME/once" && kill -9 "$(cat "$HOME/pid")"`);
  const run = box.lemnos('fleet', 'run');
  box.write({ '../home/pid': String(run.pid) });
  expect([(await run).signal, store.get('T-001').status]).toEqual(['SIGKILL', 'in-review']);

  await box.lemnos('fleet', 'run');
  expect([landed(box).length, agent.calls().length, store.get('T-001').status, leftovers(box)]).toEqual([
    1,
    3,
    'done',
    [],
  ]);
});

test('auto keeps to its sprint, and waves plan and close their own', async () => {
  const { box, store } = await fleetProject([{}, {}, {}, { after: [3] }]);
  await box.lemnos('ticket', 'plan-sprint', '--ticket-ids', 'T-002');
  await box.lemnos('fleet', 'auto-start', '--sprint', 'S-01');
  expect(landed(box)).toEqual(['feat(T-002): Part 2']);

  await box.lemnos('fleet', 'waves-start', '--max-concurrent', '2');
  expect(await box.json('fleet', 'waves-status')).toMatchObject({
    running: false,
    waves_planned: 2,
    stop_reason: 'NOTHING_PLANNABLE',
  });
  expect([landed(box).length, store.sprints().map(({ status }) => status)]).toEqual([
    4,
    ['active', 'closed', 'closed'],
  ]);
});

test('a stopped job whose plan has changed waits to be asked, and then follows the new plan', async () => {
  const { box, agent } = await fleetProject([{}], { implement: { write: { 'a.js': '1' }, costUsd: 1 } });
  await box.lemnos('fleet', 'run', '--budget', '1');
  box.write({ '.plan/10-part-1.md': box.read('.plan/10-part-1.md').replace('Add login.js', 'Quite another way') });
  await box.lemnos('to-tickets', '10');

  expect((await box.lemnos('fleet', 'run')).stdout).toContain('T-001 is STALE');
  await box.lemnos('fleet', 'run', '--include-stale');
  expect([landed(box).length, agent.calls('review-code')[0].prompt]).toEqual([
    1,
    expect.stringContaining('Quite another way'),
  ]);
});

test('the fleet is stopped from another worktree', async () => {
  const { box, agent } = await fleetProject([{}], { implement: { hang: true } });
  box.git('worktree', 'add', '--quiet', '../elsewhere');
  const run = box.lemnos('fleet', 'run');
  await expect.poll(() => agent.calls().length).toBe(1);
  expect((await box.lemnos('fleet', 'stop', '--dir', '../elsewhere')).stdout).toMatch(/^Stopped .*-fleet-/);
  expect((await run).exitCode).toBe(4);
});

test('a worktree whose making was cut short does not block its ticket', async () => {
  const { box } = await fleetProject([{}]);
  box.git('worktree', 'add', '--quiet', '-b', 'lemnos/job/my-projet/T-001', '../half');
  box.git('worktree', 'add', '--quiet', '--detach', '../less');
  box.write({ '.git/worktrees/less/commondir': '' });
  await box.lemnos('fleet', 'run');
  expect(landed(box)).toHaveLength(1);
});
