import { describe, expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../support/agent.ts';
import { filesOn, landed, leftovers } from '../../support/fleet.ts';
import { lacks } from '../../support/programs.ts';
import { codeReview } from '../../support/replies.ts';
import { fleetProject, waitFor } from '../fixture.ts';
import { startProxy } from './cluster.ts';
import { jobOf, release, useTemporal } from './fixture.ts';

describe.skipIf(lacks('temporal'))('workers', () => {
  const clusterOf = useTemporal();

  test('a job changes workers with its code, documents and reviews, and with no secret', async () => {
    const { box, agent, steps, history } = await fleetProject(
      [{ planned: false }],
      {
        implement: {
          write: { 'login.js': 'first\n' },
          run: 'grep -q hush-a opencode.json && git add --all && git commit --quiet --message mine',
          reply: 'A long story. '.repeat(70_000),
        },
        fix: { write: { 'login.js': 'second\n' } },
        'review-code': [codeReview(50, [{ text: 'Too plain' }]), { hang: true }, codeReview()],
      },
      { settings: { verify: ['cat .env'] } },
    );
    const secrets = (owner: string) => ({
      '.env': `API_KEY=hush-${owner}-env\n`,
      'opencode.json': `{ "apiKey": "hush-${owner}-settings" }`,
    });
    box.write({ ...secrets('coordinator'), '.lemnos/notes.md': 'House rules' });
    const cluster = clusterOf(box);
    const addWorker = (name: string) => cluster.addWorker(name, { prepare: (clone) => clone.write(secrets(name)) });
    const first = await addWorker('a');
    const fleet = cluster.start();

    await expect.poll(() => agent.calls('review-code')).toHaveLength(2);
    expect((await box.lemnos('fleet', 'jobs')).stdout).toMatch(/WORKER.*T-001 +RUNNING +implementation +a /s);
    first.process.kill();
    expect(await first.process).toMatchObject({ exitCode: 0, stdout: 'a has stopped.' });
    expect([leftovers(first.clone), first.clone.git('branch', '--list', 'lemnos/*')]).toEqual([[], '']);
    await addWorker('b');
    expect(await fleet).toMatchObject({ exitCode: 0 });

    const planning = ['architecture', 'plan', 'review-plan'];
    const coding = ['implement', 'review-code', 'fix', 'review-code', 'review-code'];
    expect(steps('T-001')).toEqual([...planning, ...coding, 'review-stage']);
    expect(agent.calls('review-code')[2].prompt).toMatch(/^-first\n\+second$/m);
    expect(history('T-001').filter((action) => action.startsWith('advanced'))).toHaveLength(3);
    expect(box.list('.plan')).toEqual(['10-part-1.md', 'arch_10-part-1.md']);
    expect(filesOn(box)).toEqual(['login.js']);

    const objects = cluster.hub('cat-file', '--batch-all-objects', '--batch');
    expect(['API_KEY=[secret]', 'House rules', 'hush-'].map((text) => objects.includes(text))).toEqual([
      true,
      true,
      false,
    ]);
    const recorded = await cluster.history();
    expect(['T-001', 'House rules', 'hush-'].map((text) => recorded.includes(text))).toEqual([true, false, false]);
    expect(recorded.length).toBeLessThan(500_000);
  });

  test('code with a secret in it stays on the worker, and blocks its ticket', async () => {
    const { box, store, agent } = await fleetProject(
      [{}],
      { implement: { run: 'cp .env copy.txt', costUsd: 1 } },
      { files: { 'example.env': 'TOKEN=example-1' } },
    );
    const cluster = clusterOf(box);
    await cluster.addWorker('a', { prepare: (clone) => clone.write({ '.env': 'TOKEN=example-1\nKEY=hush-12345\n' }) });
    expect(await box.json(...cluster.run)).toMatchObject({ outcome: 'failed', costUsd: 1 });
    expect([agent.steps(), store.get('T-001').blocker]).toEqual([
      ['implement'],
      expect.stringContaining('secrets into copy.txt'),
    ]);
    expect(cluster.hub('cat-file', '--batch-all-objects', '--batch')).not.toContain('hush-');
  });

  test('a stop reaches the workers of a coordinator that was killed', async () => {
    const { box, agent } = await fleetProject([{}], { implement: { hang: true } });
    const cluster = clusterOf(box);
    await cluster.addWorker('a');
    const fleet = cluster.start();
    await expect.poll(agent.calls).toHaveLength(1);
    fleet.kill('SIGKILL');
    await fleet;
    expect(await box.json('fleet', 'stop')).toEqual({ stopping: [], stopped: [jobOf(box, 'T-001').run_id] });
    await expect.poll(() => isAlive(agent.calls()[0].pid)).toBe(false);
  });

  test('what a worker does after it is cut off is discarded', async () => {
    const { box, agent } = await fleetProject([{}], {
      implement: [
        { write: { 'late.js': 'late\n' }, run: waitFor('go') },
        { write: { 'login.js': 'in time\n' }, run: waitFor('go') },
      ],
    });
    const cluster = clusterOf(box);
    const proxy = await startProxy(cluster.address);
    onTestFinished(proxy.close);
    const first = await cluster.addWorker('a', { via: proxy.address });
    const fleet = cluster.start();
    await expect.poll(agent.calls).toHaveLength(1);

    proxy.cut();
    const second = await cluster.addWorker('b');
    await expect.poll(() => agent.calls()).toHaveLength(2);
    release(first.clone, 'go');
    await expect.poll(first.log).toContain('T-001 checks');
    proxy.restore();
    await expect.poll(first.log).toMatch(/T-001 (stopped|given up)/);
    release(second.clone, 'go');

    expect(await fleet).toMatchObject({ exitCode: 0 });
    expect([filesOn(box), second.log()]).toEqual([['login.js'], expect.stringContaining('T-001 review-code')]);
    expect(agent.steps()).toEqual(['implement', 'implement', 'review-code', 'review-stage']);
  });

  test('a stop and the budget hold on every worker, and the fleet goes on from there', async () => {
    const { box, agent, store } = await fleetProject([{}, {}], {
      implement: [{ hang: true }, { write: { 'login{ticket}.js': '1' }, costUsd: 1 }],
      'review-code': [{ hang: true, costUsd: 1 }, {}],
    });
    const cluster = clusterOf(box);
    await Promise.all(['a', 'b'].map((name) => cluster.addWorker(name)));
    const running = () => agent.calls().filter(({ pid }) => isAlive(pid));

    const fleet = cluster.start();
    await expect.poll(running).toHaveLength(2);
    expect((await box.lemnos(...cluster.run)).stderr).toContain('Another fleet is on Temporal here');
    await box.lemnos('fleet', 'stop');
    expect([(await fleet).exitCode, running()]).toEqual([4, []]);
    expect(store.all()).toMatchObject([
      { blocked: false, assignee: null },
      { blocked: false, assignee: null },
    ]);

    // No worker spends it alone. The review that uses it up would never end by itself.
    const short = await box.json(...cluster.run, '--budget', '2.5');
    expect(short).toMatchObject({ outcome: 'stopped', costUsd: 3, message: expect.stringContaining('budget') });
    expect([agent.calls('review-code').length, running()]).toEqual([1, []]);
  });

  test('a worker with a broken engine stops the fleet; on another, the jobs land and their conflict is repaired', async () => {
    const { box, steps } = await fleetProject([{}, {}], {
      implement: { write: { 'shared.txt': '{ticket}\n' } },
      'resolve-conflict': { write: { 'shared.txt': 'both\n' } },
    });
    const cluster = clusterOf(box);
    const engine = { type: 'command', command: ['no-such-agent'] };
    const broken = await cluster.addWorker('a', { slots: 2, prepare: (clone) => clone.configure({ engine }) });
    expect(await box.json(...cluster.run)).toMatchObject({
      outcome: 'failed',
      message: expect.stringContaining('On the worker a: Cannot start no-such-agent'),
    });
    broken.process.kill();
    await broken.process;

    await cluster.addWorker('b', { slots: 2 });
    expect((await box.json(...cluster.run)).outcome).toBe('passed');
    expect([landed(box).length, box.git('show', 'lemnos/integration:shared.txt')]).toEqual([2, 'both']);
    expect([...steps('T-001'), ...steps('T-002')]).toContain('resolve-conflict');
  });

  test('a stopped job moves between this machine and a worker with its work', async () => {
    const { box, agent } = await fleetProject([{}], {
      implement: [
        { write: { 'one.js': '1' }, hang: true },
        { write: { 'two.js': '2' }, hang: true },
        { write: { 'three.js': '3' } },
      ],
    });
    const cluster = clusterOf(box);
    await cluster.addWorker('a');
    for (const [index, command] of [['fleet', 'run'], cluster.run].entries()) {
      const fleet = box.lemnos(...command);
      await expect.poll(() => agent.calls()).toHaveLength(index + 1);
      fleet.kill('SIGINT');
      expect((await fleet).exitCode).toBe(4);
    }
    expect((await box.json('fleet', 'run')).outcome).toBe('passed');
    expect(filesOn(box)).toEqual(['one.js', 'three.js', 'two.js']);
  });
});
