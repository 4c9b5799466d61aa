// `npm run test:image`. It needs root, buildah, debootstrap, docker-compose 2 or later and temporal.
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../lib/base/package.ts';
import { fleetProject } from '../fleet/fixture.ts';
import { formCluster, startTemporal } from '../fleet/temporal/cluster.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { startModel } from '../support/model.ts';
import { installOfflineOpencode, OPENCODE } from '../support/opencode-environment.ts';
import { buildImage } from './buildah.ts';

let image: Awaited<ReturnType<typeof buildImage>>;
beforeAll(async () => {
  image = await buildImage();
}, 1_800_000);
afterAll(() => image?.remove());

/** Gives the sandbox a model, and hands it to the image's user. Returns a way to run commands on it in the image. */
async function enter(box) {
  const model = await startModel({ implement: { write: { 'login.js': '1\n' } } });
  onTestFinished(() => model.stop());
  installOfflineOpencode(box.env, model.url);
  await execa('chown', ['-R', '--no-dereference', '1000', box.base]);
  const env = { ...box.env, PATH: `${join(box.home, 'bin')}:/usr/local/bin:/usr/bin:/bin` };
  return (command: string[], cwd = box.root) =>
    image.run(command, { cwd, env, mounts: [box.base, join(packageRoot, 'node_modules')] });
}

test('the image runs as an ordinary user, and has the opencode that the tests use', async () => {
  const programs = 'id -u && command -v git git-lfs bwrap socat && cmp "$(command -v opencode)" "$1"';
  const { exitCode, all } = await image.run(['sh', '-c', programs, 'sh', OPENCODE], { mounts: [dirname(OPENCODE)] });
  expect([exitCode, all]).toEqual([0, expect.stringMatching(/^1000\n/)]);
});

test('a task runs in it', async () => {
  const box = sandbox(withPlan);
  box.configure({ verify: ['test -s login.js'] });
  const run = await enter(box);
  expect((await run(['lemnos', 'orch', '10'])).all).toContain('passed its checks and review');
  expect(box.read('login.js')).toBe('1\n');
});

test('a worker in it lands a ticket', async () => {
  const temporal = await startTemporal();
  onTestFinished(temporal.stop);
  const { box } = await fleetProject([{}]);
  const { queue } = formCluster(box, temporal.address);
  box.git('clone', '--quiet', '../hub.git', '../worker');
  const run = await enter(box);

  const worker = run(['lemnos', 'worker', '--temporal', temporal.address, '--queue', queue], join(box.base, 'worker'));
  onTestFinished(async () => void (worker.kill() && (await worker)));

  expect((await run(['lemnos', 'fleet', 'run', '--temporal', temporal.address])).all).toContain('1 ticket landed');
  expect((await run(['git', 'show', 'lemnos/integration:login.js'])).all).toBe('1');
});
