import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fleetProject, waitFor } from '../../fleet/fixture.ts';
import { useTemporal } from '../../fleet/temporal/fixture.ts';
import { scriptAgent } from '../../support/agent.ts';
import { withPlan } from '../../support/documents.ts';
import { addTickets, filesOn } from '../../support/fleet.ts';
import { sandbox } from '../../support/index.ts';
import { opencodeSandbox } from '../../support/opencode.ts';
import { lacks } from '../../support/programs.ts';
import { codeReview } from '../../support/replies.ts';
import { openDashboard, shows } from './fixture.ts';

describe.skipIf(lacks('chromium'))('the fleet in Chromium', () => {
  test('is enabled, started, watched and accepted, and only what was read is accepted', async () => {
    const implement = {
      write: { '{ticket}.js': 'export default "{ticket}";\n' },
      run: waitFor('{ticket}'),
      costUsd: 0.5,
    };
    // Only the merge queue checks a tree that is on no branch and holds the work.
    const verify = [`git symbolic-ref -q HEAD || [ ! -e T-001.js ] || { ${waitFor('merge')}; }`];
    const { box, store } = await fleetProject(
      [{}, {}],
      { implement },
      { fleet: { enabled: false }, settings: { verify } },
    );
    const release = (name) => writeFileSync(join(box.home, name), '');
    const { page, button, region, form } = await openDashboard(box, 'fleet');

    await button('Enable the fleet').click();
    await button('Run ready tickets').click();
    await form.getByLabel('Budget').fill('5');
    await button('Start').click();
    await shows(region('Jobs'), /T-001.*implement.*Running.*T-002.*implement.*Running/s);
    await shows(region('Worktrees'), /lemnos\/job\/.*\/T-002/);
    release('T-001');
    await shows(region('Merge queue'), 'T-001');
    release('merge');
    await shows(region('Ready to accept'), '+export default "T-001";');

    await button('Accept').click();
    release('T-002');
    await shows(page.locator('.stats'), /Passed.*\$1\.00 \+ unknown\s*of \$5\.00.*Landed\s+2/s);
    await shows(region('Ready to accept'), '+export default "T-002";');
    await button('Merge').click();
    await shows(form.getByRole('alert'), 'Someone changed this');
    expect(box.exists('T-001.js')).toBe(false);

    await button('Cancel').click();
    await button('Accept').click();
    await button('Merge').click();
    await shows(region('Ready to accept'), 'Your branch has all');
    expect(filesOn(box, 'main')).toEqual(['T-001.js', 'T-002.js']);
    expect(store.all().map(({ status }) => status)).toEqual(['done', 'done']);

    await page.getByRole('link', { name: 'T-001' }).click();
    await shows(page.getByRole('dialog'), /Cost of all tries\s+\$0\.50/);
    await page.getByRole('dialog').getByRole('link', { name: 'Landed' }).click();
    await shows(region('Diff'), '+export default "T-001";');
  });

  test("a job is unblocked in the dashboard's name", async () => {
    const script = { 'review-code': codeReview(60, [{ text: 'Untested' }]) };
    const { box, store } = await fleetProject([{}], script, { settings: { review: { maxRefinements: 0 } } });
    await box.lemnos('fleet', 'run');
    const { button } = await openDashboard(box, 'fleet');
    await button('Unblock').click();
    await button('Dispatch').waitFor();
    expect(store.get('T-001').history.at(-1)).toMatchObject({ action: 'unblocked', by: 'dashboard' });
  });

  test('a goal is started, outlives the dashboard that started it, and is stopped from the next', async () => {
    const box = sandbox();
    const agent = scriptAgent(box, { implement: { hang: true } });
    box.configure({ verify: ['true'] });
    const first = await openDashboard(box, 'runs');
    await first.button('Start a run').click();
    await first.form.getByLabel('What do you want?').fill('Accounts');
    await first.button('Start').click();
    await expect.poll(() => agent.calls('implement').length).toBe(1);
    await first.server.stop();

    const { page, button, region } = await openDashboard(box, 'fleet');
    await shows(region('Jobs'), /Sign up.*Running/s);
    await button('Stop the fleet').click();
    await shows(region('Jobs'), /Sign up.*Stopped/s);
    await button('Reset').click();
    await button('Reset', page.getByRole('dialog')).click();
    await shows(region('Jobs'), 'Nothing here.');
  });

  test("a dispatched ticket's permission request, from real opencode, is answered", async () => {
    const permissions = [{ action: 'shell', resource: '*', effect: 'ask' }];
    const { box } = await opencodeSandbox({}, { implement: { run: 'touch allowed.js' } }, { permissions });
    await addTickets(box, [{}]);
    const { page, button, region } = await openDashboard(box, 'board?ticket=T-001');

    await button('Dispatch').click();
    await shows(page.locator('.toasts'), 'The fleet has taken T-001');
    await button('Close').click();
    await shows(region('Permission requests'), /T-001 asks for shell\s+touch allowed\.js/);
    expect(await page.title()).toMatch(/^\(1\) /);
    await button('Allow once').click();
    await shows(region('Done'), 'Part 1');
    expect(filesOn(box)).toEqual(['allowed.js']);
    expect(await region('Permission requests').count()).toBe(0);
  });

  test('the cost of a turn on real opencode shows while the turn goes on', async () => {
    // opencode reports a request's cost once its tools have ended, so one comes before the tool that waits.
    const implement = { write: { 'login.js': '1' }, run: waitFor('never') };
    const { box } = await opencodeSandbox(withPlan, { implement });
    const { page } = await openDashboard(box, 'runs');
    const run = box.lemnos('orch', '0010');
    await shows(page.locator('.sheet'), /Running.*Spend\s+\$0\.00[1-9]/s);
    await box.lemnos('stop');
    await run;
  });

  describe.skipIf(lacks('temporal'))('on Temporal', () => {
    const clusterOf = useTemporal();

    test("a worker's job is shown under the worker's name, with its turns and its diff", async () => {
      const { box } = await fleetProject([{}], { 'review-code': { run: waitFor('go') } });
      const cluster = clusterOf(box);
      const worker = await cluster.addWorker('north');
      const { page, region } = await openDashboard(box, 'fleet');
      const fleet = cluster.start();
      await shows(region('Jobs'), /T-001.*on north.*Running/s);
      await page.getByRole('link', { name: 'Details' }).click();
      await shows(region('Timeline'), /implement.*review-code/s);
      writeFileSync(join(worker.clone.home, 'go'), '');
      expect(await fleet).toMatchObject({ exitCode: 0 });
      await shows(region('Evidence'), 'Checked');
      await shows(region('Diff'), 'export const login');
    });
  });
});
