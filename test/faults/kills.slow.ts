// `npm run test:faults` makes the whole campaign of it. LEMNOS_SEED chooses other points.

import fc from 'fast-check';
import { describe, test } from 'vitest';
import { killed, SCENARIOS } from './scenarios.ts';

const KILLS = Number(process.env.LEMNOS_KILLS ?? 12);
const SHARES = { plan: 0.25, orch: 0.125, 'passing orch': 0.125, fleet: 0.5 };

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

  test.each(kills)('killed at $percent%: with git $withGit, torn line $tornLine', async (kill) => {
    const { box, next, tearJournal, audit } = await killed(scenario, kill.percent, kill.withGit);
    if (kill.tornLine) tearJournal('{"type":"turn-ended","turn":1,"reply":"{\\"sco');

    await audit(await box.lemnos(...next()));
  });
});
