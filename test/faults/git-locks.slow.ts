// A random kill seldom falls into the milliseconds in which git holds a lock. These wait for one.

import { readdirSync, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { killWithGit } from '../support/git.ts';
import { sandbox } from '../support/index.ts';
import { SCENARIOS, stage, undisturbedMs } from './scenarios.ts';

const FILES = [/packed-refs/, /ORIG_HEAD/, /T-00\d\.lock/, /integration\.lock/, /index\.lock/, /\.lock/];
const KILLS = Number(process.env.LEMNOS_LOCK_KILLS ?? 3);
const kills = Array.from({ length: KILLS }, (_, index) => ({
  file: FILES[index % FILES.length],
  percent: Math.round(15 + (60 * (index + 0.5)) / KILLS),
}));

async function killedAt(file, afterMs) {
  const box = sandbox();
  const staged = await stage(SCENARIOS.fleet, box);
  const run = box.start(SCENARIOS.fleet.command);
  await sleep(afterMs);
  const touched = new Promise((resolve) => {
    const watching = new AbortController();
    run.then(() => watching.abort());
    const folders = ['', 'refs/heads/lemnos', 'refs/heads/lemnos/job/my-projet', 'worktrees/T-001', 'worktrees/T-002'];
    for (const folder of folders) {
      try {
        watch(box.path(`.git/${folder}`), { signal: watching.signal }, (_, name) => file.test(name) && resolve(true));
      } catch {
        // The folder is not there yet, or is gone already.
      }
    }
  });
  if (await Promise.race([touched, run.then(() => false)])) killWithGit(run.pid);
  return (await run).signal
    ? { box, ...staged }
    : killedAt(file, afterMs > 100 ? afterMs * 0.8 : await undisturbedMs(SCENARIOS.fleet));
}

test.each(kills)('the fleet, killed with its git at the first $file after $percent%', async ({ file, percent }) => {
  const { box, next, audit } = await killedAt(file, ((await undisturbedMs(SCENARIOS.fleet)) * percent) / 100);
  await expect.poll(() => box.processes()).toEqual([]);

  await audit(await box.lemnos(...next()));
  expect(readdirSync(box.path('.git')).filter((name) => name.endsWith('.lock'))).toEqual([]);
});
