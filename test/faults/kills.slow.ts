// `npm run test:faults` makes the whole campaign of it. LEMNOS_SEED chooses other points.

import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { killWithGit } from '../support/git.ts';
import { sandbox } from '../support/index.ts';
import { SCENARIOS, stage, undisturbedMs } from './scenarios.ts';

const KILLS = Number(process.env.LEMNOS_KILLS ?? 12);
const SHARES = { plan: 0.25, orch: 0.25, fleet: 0.5 };

const Kill = fc.record({
  /** When the kill comes, as a share of the time that an undisturbed run takes. */
  percent: fc.integer({ min: 3, max: 97 }),
  /** Whether the kill takes the running git commands along, as at a power cut. */
  withGit: fc.boolean(),
  tornLine: fc.boolean(),
});

describe.each(Object.keys(SHARES))('%s', (name) => {
  const scenario = SCENARIOS[name];
  const seed = Number(process.env.LEMNOS_SEED ?? 1);
  const kills = fc.sample(Kill, { seed, numRuns: Math.ceil(KILLS * SHARES[name]), unbiased: true });

  /** A run that ends before its kill proves nothing, so it is tried again with an earlier one. */
  async function killed(afterMs, withGit) {
    const box = sandbox();
    const staged = await stage(scenario, box);
    const run = box.start(scenario.command);
    if (await Promise.race([run, sleep(afterMs)])) return killed(afterMs * 0.9, withGit);
    if (withGit) killWithGit(run.pid);
    else process.kill(run.pid, 'SIGKILL');
    return (await run).signal ? { box, ...staged } : killed(afterMs * 0.9, withGit);
  }

  test.each(kills)('killed at $percent%: with git $withGit, torn line $tornLine', async (kill) => {
    const { box, next, tearJournal, audit } = await killed(
      ((await undisturbedMs(scenario)) * kill.percent) / 100,
      kill.withGit,
    );
    await expect.poll(() => box.processes()).toEqual([]);
    if (kill.tornLine) tearJournal('{"type":"turn-ended","turn":1,"reply":"{\\"sco');

    await audit(await box.lemnos(...next()));
  });
});
