// `npm run test:release`. It builds the first release from git.
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { builtRelease } from '../../../bench/cost/release.ts';
import { filesOn } from '../../support/fleet.ts';
import { sandbox } from '../../support/index.ts';
import { codeReview } from '../../support/replies.ts';
import { fleetProject } from '../fixture.ts';
import { jobOf, useTemporal } from './fixture.ts';

const clusterOf = useTemporal();

test("a job that the first release checkpointed goes on, and that release's worker is named", async () => {
  const { box, agent, steps } = await fleetProject([{}], { 'review-code': [{ hang: true }, codeReview()] });
  const cluster = clusterOf(box);
  const program = join(await builtRelease(box.base), 'dist/lib/lemnos.cjs');
  const released = ({ root, env }, ...args: string[]) => {
    const child = execa(process.execPath, [program, ...args], { cwd: root, env, extendEnv: false, reject: false });
    onTestFinished(async () => void (child.kill('SIGKILL') && (await child)));
    return child;
  };
  const clone = sandbox();
  clone.git('remote', 'add', 'origin', join(box.base, 'hub.git'));
  clone.configure({ engine: JSON.parse(box.read('.lemnos/config.json')).engine });
  const oldWorker = released(clone, 'worker', '--temporal', cluster.address, '--queue', cluster.queue, '--name', 'old');
  const oldFleet = released(box, ...cluster.run);
  await expect.poll(() => agent.calls('review-code'), { timeout: 180_000 }).toHaveLength(1);
  const { run_id } = jobOf(box, 'T-001');
  oldFleet.kill('SIGKILL');
  await oldFleet;

  const fleet = cluster.start();
  let log = '';
  fleet.stderr.on('data', (chunk) => {
    log += chunk;
  });
  await expect.poll(() => log).toContain('The worker old runs another version');
  oldWorker.kill();
  await oldWorker;
  await cluster.addWorker('new');

  expect(await fleet).toMatchObject({ exitCode: 0 });
  expect([filesOn(box), jobOf(box, 'T-001').run_id]).toEqual([['loginT-001.js'], run_id]);
  expect(steps('T-001')).toEqual(['implement', 'review-code', 'review-code', 'review-stage']);
  expect(await cluster.client.workflow.getHandle(run_id).describe()).toMatchObject({ status: { name: 'TERMINATED' } });
});
