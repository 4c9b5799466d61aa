import { expect, test } from 'vitest';
import { landed } from '../support/fleet.ts';
import { orchProject } from '../support/orch.ts';
import { fleetProject } from './fixture.ts';

const write = { 'login{ticket}.js': '1' };
/** Reports usage as the turn's last act. */
const reports = (usage) => ({ write, run: `echo '${JSON.stringify(usage)}' > "$LEMNOS_USAGE_FILE"` });

test('four first turns do not all start on a budget for one, and every figure agrees', async () => {
  const script = { implement: reports({ cost_usd: '1.00' }) };
  const { box, agent } = await fleetProject([{}, {}, {}, {}], script);
  const { stdout } = await box.lemnos('fleet', 'run', '--budget', '1');
  expect([agent.steps(), stdout]).toEqual([['implement'], expect.stringMatching(/\$1\.00 spent.*Cost +\$1\.00\n/s)]);
});

test('a program that reports no usage is never shown as free', async () => {
  const { box } = await fleetProject([{}]);
  const { stdout } = await box.lemnos('fleet', 'run', '--budget', '0.01');
  expect(stdout).toMatch(/T-001 .* cost unknown.*the budget in dollars limited nothing.*Cost +unknown/s);
  const views = ['status', 'fleet status', 'fleet jobs', 'fleet job-activity T-001', 'fleet accept --dry-run'];
  for (const view of views) {
    const { stdout } = await box.lemnos(...view.split(' '));
    expect([stdout.includes('cost unknown'), stdout.includes('$0')], stdout).toEqual([true, false]);
  }
});

test('with default settings, a long task without a price runs to its end, and a runaway is stopped', async () => {
  const long = { tokens: 63 * 80_000 };
  const ordinary = orchProject({ implement: { write, ...long }, 'review-code': long });
  expect(await ordinary.box.json('orch', '10')).toMatchObject({ outcome: 'passed', unpricedTokens: 10_080_000 });

  const runaway = orchProject({ implement: { tokens: 1e8, hang: true } });
  expect(await runaway.box.json('orch', '10')).toMatchObject({ outcome: 'stopped', cause: 'token-cap' });
});

test('a runaway turn blocks its own ticket, and the fleet goes on', async () => {
  const { box, store } = await fleetProject([{}, {}], { 'T-001 implement': { tokens: 1e8, hang: true } });
  await box.lemnos('fleet', 'run');
  expect([landed(box).length, store.get('T-001').blocker]).toEqual([1, expect.stringContaining('ended at maxTokens')]);
});
