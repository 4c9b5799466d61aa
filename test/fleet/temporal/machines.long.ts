import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultPayloadConverter } from '@temporalio/client';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../../lib/base/package.ts';
import { filesOn } from '../../support/fleet.ts';
import { lacks } from '../../support/programs.ts';
import { fleetProject, waitFor } from '../fixture.ts';
import { jobOf, release, useTemporal } from './fixture.ts';

describe.skipIf(lacks('temporal', 'git-lfs'))('what each machine needs', () => {
  const clusterOf = useTemporal();

  test('the coordinator has no engine and no toolchain, and Temporal shows each stage', async () => {
    const { box } = await fleetProject(
      [{ planned: false }],
      {},
      { settings: { verify: ['test -e "$HOME/compiler"'] } },
    );
    const cluster = clusterOf(box);
    await cluster.addWorker('a', { prepare: ({ home }) => writeFileSync(join(home, 'compiler'), '') });
    const { fleet } = JSON.parse(box.read('.lemnos/config.json'));
    box.configure({
      engine: { type: 'opencode', command: ['no-such-agent'] },
      fleet: { ...fleet, setup: 'test -e "$HOME/compiler"' },
    });

    expect(await box.json(...cluster.run)).toMatchObject({ outcome: 'passed' });

    const { events } = await cluster.client.workflow.getHandle(`${jobOf(box, 'T-001').run_id}-route`).fetchHistory();
    const summaries = events.flatMap(({ activityTaskScheduledEventAttributes: scheduled, userMetadata }) =>
      scheduled?.activityType.name === 'stage' ? defaultPayloadConverter.fromPayload(userMetadata.summary) : [],
    );
    expect(summaries).toEqual(['architecture', 'implementation', 'test-requirements']);
  });

  test('Git LFS objects reach the workers, their checks and the coordinator', async () => {
    const { box } = await fleetProject(
      [{}],
      { implement: { run: 'cat old.bin old.bin > new.bin' } },
      { settings: { verify: ['grep -q content old.bin && { test ! -e new.bin || grep -q content new.bin; }'] } },
    );
    const cluster = clusterOf(box);
    box.git('lfs', 'install', '--local', '--skip-repo');
    box.write({ '.gitattributes': '*.bin filter=lfs -text\n', 'old.bin': 'content\n' });
    box.git('add', '.gitattributes', 'old.bin');
    box.git('commit', '--quiet', '--message', 'Not pushed');
    await cluster.addWorker('a', { prepare: (clone) => void clone.git('lfs', 'install', '--local', '--skip-repo') });

    expect(await box.json(...cluster.run)).toMatchObject({ outcome: 'passed' });
    await box.lemnos('fleet', 'accept');
    expect(box.git('show', 'HEAD:new.bin')).toContain('oid sha256:');
    expect(box.read('new.bin')).toBe('content\ncontent\n');
  });

  test('a worker of another version is refused by name, and blocks no ticket', async () => {
    const { box, agent, store } = await fleetProject([{}]);
    const cluster = clusterOf(box);
    const first = await cluster.addWorker('a');
    first.process.kill();
    await first.process;
    const other = join(box.base, 'other');
    for (const part of ['dist', 'agents', 'commands', 'skills', 'templates'])
      cpSync(join(packageRoot, part), join(other, part), { recursive: true });
    symlinkSync(join(packageRoot, 'node_modules'), join(other, 'node_modules'));
    const manifest = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
    writeFileSync(join(other, 'package.json'), JSON.stringify({ ...manifest, version: '9.9.9' }));
    const flags = ['--temporal', cluster.address, '--queue', cluster.queue, '--name', 'newer'];
    const options = { cwd: first.clone.root, env: first.clone.env, extendEnv: false, reject: false };
    const worker = execa(process.execPath, [join(other, 'dist/lib/lemnos.cjs'), 'worker', ...flags], options);
    onTestFinished(async () => void (worker.kill() && (await worker)));

    expect(await box.json(...cluster.run)).toMatchObject({
      outcome: 'stopped',
      message: expect.stringContaining('The worker newer (Lemnos 9.9.9) runs another version'),
    });
    expect([agent.calls(), store.get('T-001').blocked]).toEqual([[], false]);

    worker.kill();
    await worker;
    await cluster.addWorker('b');
    await box.lemnos(...cluster.run);
    expect(filesOn(box)).toEqual(['loginT-001.js']);
  });

  test('a worker leaves a job whose coordinator stays away, and its finished turn is not lost', async () => {
    const { box, agent } = await fleetProject([{}], { implement: { write: { 'login.js': '1' }, run: waitFor('go') } });
    const cluster = clusterOf(box);
    const prepare = (clone) => clone.configure({ fleet: { temporal: { waitMinutes: 0.5 } } });
    const worker = await cluster.addWorker('a', { prepare });
    const fleet = cluster.start();
    await expect.poll(agent.calls).toHaveLength(1);
    fleet.kill('SIGKILL');
    await fleet;
    release(worker.clone, 'go');
    await expect.poll(worker.log, { timeout: 120_000 }).toContain('did not answer within fleet.temporal.waitMinutes');

    expect(await cluster.start()).toMatchObject({ exitCode: 0 });
    expect([agent.steps(), filesOn(box)]).toEqual([['implement', 'review-code', 'review-stage'], ['login.js']]);
  });
});
