import { describe, expect, test } from 'vitest';
import { listJobRecords } from '../../../lib/fleet/job/records.ts';
import { filesOn, landed, leftovers } from '../../support/fleet.ts';
import { closing } from '../../support/orch.ts';
import { lacks } from '../../support/programs.ts';
import { fleetProject, waitFor } from '../fixture.ts';
import { jobOf, release, useTemporal } from './fixture.ts';

describe.skipIf(lacks('temporal'))('a fleet on Temporal', () => {
  // Every history counts as long here, so each job continues as new between its stages.
  const clusterOf = useTemporal('--dynamic-config-value', 'limit.historyCount.suggestContinueAsNew=10');

  test("a coder's question holds its ticket alone, and a worker goes on with the answer", async () => {
    const blocked = closing({ status: 'blocked', question: 'Which table?' });
    const { box, agent, steps } = await fleetProject([{}, {}], {
      'T-001 implement': [{ reply: blocked, write: { 'half.js': '1' } }, { write: { 'rest.js': '1' } }],
    });
    const cluster = clusterOf(box);
    await cluster.addWorker('a');

    expect(await cluster.start()).toMatchObject({ exitCode: 4, stdout: expect.stringContaining('Which table?') });
    expect([jobOf(box, 'T-001').state, landed(box).length]).toEqual(['WAITING', 1]);

    expect(await box.lemnos('answer', 'the staff table')).toMatchObject({ exitCode: 0 });
    expect(steps('T-001')).toEqual(['implement', 'implement', 'review-code', 'review-stage']);
    expect(agent.calls('implement').at(-1).prompt).toContain('the staff table');
    expect(filesOn(box)).toEqual(expect.arrayContaining(['half.js', 'rest.js']));
  });

  test('a conflict and a red merge are repaired and reviewed on a worker', async () => {
    const afterFirst = waitFor('landed');
    const { box, agent, steps } = await fleetProject(
      [{}, {}, {}],
      {
        implement: { write: { 'routes.js': '{ticket}\n' } },
        'T-003 implement': { write: { 'rival.js': '1' } },
        'T-002 review-stage': { run: afterFirst },
        'T-003 review-stage': { run: afterFirst },
        'resolve-conflict': { run: "sed -i '/^[<=>]\\{7\\}/d' routes.js" },
        fix: { run: 'mv rival.js friend.js' },
      },
      { settings: { verify: ['! test -e routes.js -a -e rival.js'] } },
    );
    const cluster = clusterOf(box);
    const { clone } = await cluster.addWorker('a', { slots: 3 });

    const fleet = cluster.start();
    await expect.poll(() => jobOf(box, 'T-001')?.state, { timeout: 180_000 }).toBe('MERGED');
    release(clone, 'landed');

    expect(await fleet).toMatchObject({ exitCode: 0 });
    expect([landed(box).length, filesOn(box), leftovers(box)]).toEqual([3, ['friend.js', 'routes.js'], []]);
    expect(box.git('show', 'lemnos/integration:routes.js')).toBe('T-002\nT-001');
    expect([steps('T-002').slice(3), steps('T-003').slice(3)]).toEqual([
      ['resolve-conflict', 'review-code'],
      ['fix', 'review-code'],
    ]);
    expect(agent.calls().filter(({ cwd }) => cwd.startsWith(box.base))).toEqual([]);
  });

  test('a job that is resumed in the merge queue still names its worker', async () => {
    const { box, steps } = await fleetProject(
      [{}],
      { 'review-stage': { run: 'touch "$HOME/reviewed"' } },
      { settings: { verify: [`test ! -e "$HOME/reviewed" || ${waitFor('restarted')}`] } },
    );
    const cluster = clusterOf(box);
    const { clone } = await cluster.addWorker('a');
    const first = cluster.start();
    await expect.poll(() => jobOf(box, 'T-001')?.state, { timeout: 180_000 }).toBe('COMPLETED');
    first.kill('SIGKILL');
    await first;
    release(clone, 'restarted');

    expect(await cluster.start()).toMatchObject({ exitCode: 0 });
    expect([jobOf(box, 'T-001'), steps('T-001').length]).toMatchObject([{ state: 'MERGED', worker: 'a' }, 3]);
  });

  test('24 dependent tickets land once each, though a worker is killed and the coordinator restarted', async () => {
    const numbers = Array.from({ length: 24 }, (_, index) => index + 1);
    const idOf = (number: number) => `T-${String(number).padStart(3, '0')}`;
    const needs = (number: number) => [number - 6, number - 7].filter((earlier) => earlier > 0 && number > 6);
    // Each agent fails unless the work that it depends on has reached its machine.
    const implement = (number: number) => ({
      write: { 'login{ticket}.js': '{ticket}\n' },
      run: ['true', ...needs(number).map((earlier) => `test -e login${idOf(earlier)}.js`)].join(' && '),
    });
    const { box, store, agent, steps, history } = await fleetProject(
      numbers.map((number) => ({ after: needs(number) })),
      {
        ...Object.fromEntries(numbers.map((number) => [`${idOf(number)} implement`, implement(number)])),
        'T-008 review-code': [{ hang: true }, {}],
        'T-015 review-code': { run: waitFor('restarted') },
      },
      { fleet: { concurrency: 6 } },
    );
    const cluster = clusterOf(box, { heartbeatSeconds: 10 });
    const workers = await Promise.all(['a', 'b', 'c'].map((name) => cluster.addWorker(name, { slots: 2 })));
    const inReview = (id: string) => expect.poll(() => steps(id), { timeout: 180_000 }).toContain('review-code');

    const first = cluster.start();
    await inReview('T-008');
    const victim = workers.find(({ name }) => name === jobOf(box, 'T-008').worker);
    victim.process.kill('SIGKILL');

    await inReview('T-015');
    const { run_id } = jobOf(box, 'T-015');
    first.kill('SIGKILL');
    await first;
    const second = cluster.start();
    for (const { clone } of workers) release(clone, 'restarted');
    expect(await second).toMatchObject({ exitCode: 0 });

    const ids = numbers.map(idOf);
    const order = landed(box).map((subject) => /T-\d+/.exec(subject)[0]);
    expect(order.toSorted()).toEqual(ids);
    expect(filesOn(box)).toEqual(ids.map((id) => `login${id}.js`));
    expect(store.all().map(({ status }) => status)).toEqual(ids.map(() => 'done'));
    for (const id of ids) expect(history(id).filter((action) => action.startsWith('advanced'))).toHaveLength(1);

    // Another worker went on from the last finished step, and the restart cost no turn at all.
    expect(steps('T-008')).toEqual(['implement', 'review-code', 'review-code', 'review-stage']);
    expect(jobOf(box, 'T-008').worker).not.toBe(victim.name);
    expect(steps('T-015')).toEqual(['implement', 'review-code', 'review-stage']);
    expect(jobOf(box, 'T-015')).toMatchObject({ run_id });
    expect(agent.calls().length).toBeLessThanOrEqual(24 * 3 + 2);

    expect(new Set(listJobRecords(box.root).map((job) => job.worker))).toEqual(new Set(['a', 'b', 'c']));
    expect(agent.calls().filter(({ cwd }) => cwd.startsWith(box.base))).toEqual([]);
    expect(cluster.hub('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
    expect([leftovers(box), box.git('for-each-ref', 'refs/lemnos')]).toEqual([[], '']);
    await expect.poll(() => cluster.jobs("AND ExecutionStatus = 'Running'")).toEqual([]);
    expect((await cluster.jobs("AND ExecutionStatus = 'ContinuedAsNew'")).length).toBeGreaterThanOrEqual(24);
  });
});
