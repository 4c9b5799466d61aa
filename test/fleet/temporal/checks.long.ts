import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../../lib/sandbox/paths.ts';
import { openDashboard, shows } from '../../hosts/dashboard/fixture.ts';
import { filesOn, leftovers } from '../../support/fleet.ts';
import { lacks } from '../../support/programs.ts';
import { codeReview } from '../../support/replies.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { fleetProject } from '../fixture.ts';
import { jobOf, useTemporal } from './fixture.ts';

/** Leaves git as the one program on the PATH of `box`. */
function keepOnlyGit(box: Sandbox) {
  box.env.PATH = join(box.base, 'bin');
  mkdirSync(box.env.PATH);
  symlinkSync(findProgram('git'), join(box.env.PATH, 'git'));
}

/** Installs `project-check`, which is red where `rival.js` meets the work of T-003. */
function installCheck(clone: Sandbox) {
  clone.write({ '../home/bin/project-check': '#!/bin/sh\n! test -e rival.js -a -e loginT-003.js\n' });
  chmodSync(join(clone.home, 'bin/project-check'), 0o755);
  clone.env.PATH += delimiter + join(clone.home, 'bin');
}

describe.skipIf(lacks('temporal', 'bwrap', 'socat', 'chromium'))('a coordinator with only git', () => {
  const clusterOf = useTemporal();

  test('drops and accepts with the checks of a worker, and says so when there is none', async () => {
    const { box, store } = await fleetProject(
      [{}, { after: [1] }, {}],
      { 'T-003 review-code': codeReview(60) },
      {
        fleet: { setup: 'command -v project-check' },
        settings: { verify: ['project-check'], review: { maxRefinements: 0, proof: 'off' } },
      },
    );
    const cluster = clusterOf(box);
    const flags = ['--temporal', cluster.address];
    box.commit('Tickets');
    const first = await cluster.addWorker('a', { slots: 2, prepare: installCheck });
    keepOnlyGit(box);
    expect((await cluster.start()).stdout).toContain('2 tickets landed on lemnos/integration, 1 blocked');
    first.process.kill();
    await first.process;
    const tip = box.git('rev-parse', 'lemnos/integration');

    expect((await box.lemnos('fleet', 'drop', 'T-002')).stderr).toContain('The set-up command');
    expect(await box.lemnos('fleet', 'drop', 'T-002', ...flags)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`No worker on the queue "${cluster.queue}" took the checks within 7 seconds`),
    });
    expect([box.git('rev-parse', 'lemnos/integration'), store.get('T-002').status]).toEqual([tip, 'done']);

    box.env.LEMNOS_REQUIRE_SANDBOX = '1';
    await cluster.addWorker('b', { prepare: installCheck });
    expect(await box.json('fleet', 'drop', 'T-002', ...flags)).toMatchObject({ id: 'T-002' });
    expect(await box.json('accept', 'T-003', ...flags)).toMatchObject({ outcome: 'accepted' });

    box.write({ 'rival.js': '1' });
    box.commit('A rival');
    expect((await box.lemnos('fleet', 'accept', ...flags)).stderr).toContain("the fleet's work fails `project-check`");
    box.git('mv', 'rival.js', 'friend.js');
    box.commit('A friend');
    expect(await box.json('fleet', 'accept', ...flags)).toMatchObject({ merged: true });

    const sources = filesOn(box, 'HEAD').filter((file) => file.endsWith('.js'));
    expect(sources).toEqual(['friend.js', 'loginT-001.js', 'loginT-003.js']);
    expect(leftovers(box)).toEqual([jobOf(box, 'T-002').branch]);
    expect([cluster.hub('for-each-ref', 'refs/lemnos'), box.git('for-each-ref', 'refs/lemnos')]).toEqual(['', '']);
  });

  test('with the server in its config, runs, drops and accepts from the dashboard', async () => {
    const { box } = await fleetProject([{}, {}], {}, { settings: { verify: ['project-check'] } });
    const cluster = clusterOf(box);
    const { fleet } = JSON.parse(box.read('.lemnos/config.json'));
    box.configure({ fleet: { ...fleet, temporal: { ...fleet.temporal, address: cluster.address } } });
    await cluster.addWorker('a', { slots: 2, prepare: installCheck });
    keepOnlyGit(box);
    expect((await box.lemnos('fleet', 'run', '--temporal', 'off')).stderr).toContain('project-check');
    const { page, server, button, region } = await openDashboard(box, 'fleet');

    await button('Run ready tickets').click();
    await button('Start').click();
    await shows(page.locator('.stats'), /Passed.*Landed\s+2/s);
    expect(await server.call('fleet_drop', { ticket_id: 'T-001' })).toMatchObject({ status: 200 });
    // Only a merge with something new is checked again.
    box.write({ 'friend.js': '1' });
    box.commit('A friend');
    await page.reload();
    await button('Accept').click();
    await button('Merge').click();
    await shows(region('Ready to accept'), 'Your branch has all');
    expect(filesOn(box, 'HEAD').filter((file) => file.endsWith('.js'))).toEqual(['friend.js', 'loginT-002.js']);
  });

  test('leaves a required sandbox to its workers', async () => {
    const { box } = await fleetProject([{}]);
    box.configure({ sandbox: { mode: 'require', allowWrite: [join(box.base, 'agent')] } });
    const cluster = clusterOf(box);
    await cluster.addWorker('a');
    keepOnlyGit(box);
    expect((await box.lemnos('fleet', 'run')).stderr).toContain('The sandbox is required');
    const { stdout, stderr } = await cluster.start('--json');
    expect(JSON.parse(stdout), stderr).toMatchObject({ outcome: 'passed', sandboxed: true });
  });

  test('does not take the known failures of a detected check for a fault of the worker', async () => {
    const files = {
      'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
      'a.test.js':
        "const { test } = require('node:test');\ntest('old', () => { throw 1; });\ntest('fine', () => {});\n",
    };
    const { box } = await fleetProject([{}], {}, { files, fleet: { setup: '' }, settings: { verify: undefined } });
    const cluster = clusterOf(box);
    await cluster.addWorker('a');
    keepOnlyGit(box);
    const { stdout, stderr } = await cluster.start();
    expect(stdout, stderr).toContain('1 ticket landed');
  });
});
