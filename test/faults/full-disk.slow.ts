import { statfsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../support/index.ts';
import { SCENARIOS, stage, undisturbedMs } from './scenarios.ts';

const POINTS = Number(process.env.LEMNOS_DISK_POINTS ?? 2);
const percents = Array.from({ length: POINTS }, (_, index) => Math.round((80 * (index + 0.5)) / POINTS));

/** Moves the repository and its worktrees to a file system of their own, and returns the way to resize that. */
function onOwnDisk(box) {
  const script = 'mv "$0" "$0.kept" && mkdir "$0" && mount -t tmpfs tmpfs "$0" && cp -a "$0.kept/." "$0"';
  execaSync('sh', ['-c', script, box.root]);
  onTestFinished(() => void execaSync('umount', ['--lazy', box.root]));
  box.env.XDG_STATE_HOME = box.path('.git/state');
  return async (freeBytes) => {
    const resize = () => {
      const { blocks, bfree, bsize } = statfsSync(box.root);
      execaSync('mount', ['-o', `remount,size=${(blocks - bfree) * bsize + freeBytes}`, box.root]);
    };
    // The resize is refused when more was written in between.
    await expect.poll(() => resize() ?? true, { interval: 1 }).toBe(true);
  };
}

function canMount() {
  const { failed } = execaSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp'], { reject: false });
  if (failed) console.warn('Skipping the tests on a full disk: only root may mount one.');
  return !failed;
}

describe.skipIf(!canMount()).each(['plan', 'orch', 'fleet'])('%s', (name) => {
  const scenario = SCENARIOS[name];

  async function cutShort(afterMs) {
    const box = sandbox();
    const staged = await stage(scenario, box);
    const leaveFree = onOwnDisk(box);
    const run = box.lemnos(...scenario.command);
    await sleep(afterMs);
    await leaveFree(0);
    const { stdout, stderr } = await run;
    await leaveFree(2 ** 28);
    // What is left of a run may fit into blocks that it has already.
    return scenario.ending.test(stdout) ? cutShort(afterMs / 2) : { box, ...staged, output: stdout + stderr };
  }

  test.each(percents)('when the disk fills at %i%, says so, and goes on once there is room', async (percent) => {
    const { box, next, audit, output } = await cutShort(((await undisturbedMs(scenario)) * percent) / 100);
    expect(output).toMatch(/no space left on device/i);
    await audit(await box.lemnos(...next()));
  });
});
