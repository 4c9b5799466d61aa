import { expect, test } from 'vitest';
import { addTickets, landed } from '../support/fleet.ts';
import { opencodeSandbox } from '../support/opencode.ts';

test('when its opencode server dies, the fleet starts another, and repeats only the turns in flight', async () => {
  const write = { '{ticket}.js': '1' };
  const { box, model } = await opencodeSandbox(
    {},
    // The shell's parent is the server that this test's fleet started.
    { implement: { write }, 'T-002 implement': [{ run: 'kill -9 $PPID' }, { write }] },
  );
  await addTickets(box, [{}, { after: [1] }]);
  box.configure({ maxAttempts: 1, outage: { firstWaitSeconds: 0 } });

  const { exitCode, stderr } = await box.lemnos('fleet', 'run');

  expect([exitCode, landed(box).length, model.turns().length]).toEqual([0, 2, 7]);
  expect(stderr).toMatch(/T-002 +unavailable: The opencode server/);
  await expect.poll(() => box.processes()).toEqual([]);
});
