import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning, readRun } from '../../lib/runs/history.ts';
import { Journal } from '../../lib/runs/journal.ts';
import { fleetProject, waitFor } from '../fleet/fixture.ts';
import { scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { landed } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';

const RESTORED = expect.stringContaining("The run's folder was deleted");
const START = { workflow: 'task', subject: 'a login', input: {}, roles: {} };

test('after `git clean -fdx`, a second run is kept out, and `stop` reaches the first', async () => {
  const box = sandbox(withPlan);
  const agent = scriptAgent(box, { implement: [{ hang: true }, { write: { 'login.js': '1\n' } }] });
  box.configure({ verify: ['true'] });
  box.commit('Configure');
  const run = box.lemnos('orch', '10', '--json');
  onTestFinished(() => void run.kill('SIGKILL'));
  await expect.poll(() => agent.steps()).toEqual(['implement']);

  // While it is suspended, the run cannot repair anything.
  run.kill('SIGSTOP');
  box.git('clean', '-fdxq');
  expect((await box.json('orch', '10')).error.code).toBe('tree-busy');
  const stop = box.json('stop', 'orch');
  await expect.poll(() => box.list('.lemnos/runs').some((id) => box.exists(`.lemnos/runs/${id}/stop`))).toBe(true);
  run.kill('SIGCONT');

  const { runId, outcome, notes } = JSON.parse((await run).stdout);
  expect([(await stop).stopped, outcome, notes]).toEqual([[runId], 'stopped', expect.arrayContaining([RESTORED])]);
  expect(await box.json('resume')).toMatchObject({ runId, outcome: 'passed' });
  expect(box.git('status', '--short')).not.toContain('.lemnos');
});

test('a fleet goes on after `git clean -fdx`, shows its job again, and shares it with no second fleet', async () => {
  const { box, agent } = await fleetProject([{}], { implement: { write: { 'a.js': '1' }, run: waitFor('cleaned') } });
  box.commit('Add tickets');
  const run = box.json('fleet', 'run');
  await expect.poll(() => agent.steps()).toEqual(['implement']);

  box.git('clean', '-fdxq');
  await box.lemnos('fleet', 'run');
  await expect.poll(async () => (await box.lemnos('fleet', 'jobs')).stdout).toMatch(/T-001.*RUNNING/i);
  box.write({ '../home/cleaned': '' });

  expect(await run).toMatchObject({ outcome: 'passed', notes: expect.arrayContaining([RESTORED]) });
  expect([landed(box).length, agent.calls('implement').length]).toEqual([1, 1]);
});

test('outside a repository, a deleted run gets back its journal and its lock', async () => {
  const { home } = sandbox();
  const journal = await Journal.open(home, 'run', START);
  journal.append({ type: 'note', text: 'before' });
  rmSync(`${home}/.lemnos`, { recursive: true });
  journal.append({ type: 'note', text: 'after' });

  expect([readRun(home, 'run').notes, isRunning(home, 'run')]).toEqual([['before', RESTORED, 'after'], true]);
  journal.close();
  expect(isRunning(home, 'run')).toBe(false);
});

test('a project that is deleted is not brought back, and pays for no further turn', async () => {
  const box = sandbox();
  const journal = await Journal.open(box.root, 'run', START);
  rmSync(box.root, { recursive: true });
  journal.append({ type: 'note', text: 'after' });

  expect(() => journal.requireWritable()).toThrow('was deleted or moved');
  expect(box.exists('.')).toBe(false);
  journal.close();
});
