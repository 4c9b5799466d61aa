import { describe, expect, test } from 'vitest';
import { filesOn, landed, leftovers } from '../../support/fleet.ts';
import { lacks } from '../../support/programs.ts';
import { codeReview } from '../../support/replies.ts';
import { fleetProject } from '../fixture.ts';
import { jobOf, useTemporal } from './fixture.ts';

const review = { maxRefinements: 0, proof: 'off' };

describe.skipIf(lacks('temporal'))("a worker's work", () => {
  const clusterOf = useTemporal();

  test('lands as it was reviewed, with the rest named, and goes on after a block with what has landed', async () => {
    const { box, steps } = await fleetProject(
      [{}, {}, {}],
      {
        'T-001 implement': {
          write: { 'fixtures/users.json': '{}', 'requirements.txt': 'left-pad\n' },
          run: 'echo B=2 >> .env; echo C=3 > .env.local; echo 1 > "$HOME/../my projét/stray.js"',
        },
        'T-002 review-code': [codeReview(60), codeReview()],
        'T-002 fix': { run: 'echo right-pad | tee -a requirements.txt installed' },
        'T-003 implement': { write: { 'third.js': '1' }, run: 'git switch --quiet --create other' },
      },
      {
        files: { '.env': 'A=1\n', 'requirements.txt': '', '.gitignore': '.env.local\ninstalled\n' },
        fleet: { setup: 'cp requirements.txt installed' },
        settings: {
          review,
          verify: [
            'mkdir -p fixtures; date > fixtures/tmp.db',
            'test ! -e loginT-002.js || cmp requirements.txt installed',
          ],
        },
      },
    );
    const cluster = clusterOf(box);
    await cluster.addWorker('a', { slots: 3 });

    expect((await cluster.start()).stdout).toMatch(/\.env\.local did not land.* stray\.js changed in the worker's/);
    const changed = box.git('diff', '--name-only', 'HEAD', 'lemnos/integration');
    expect(changed.split('\n')).toEqual(['.env', 'fixtures/users.json', 'requirements.txt']);
    // The worker's worktree is gone, so no advice may send a person there.
    const { detail, branch } = jobOf(box, 'T-003');
    expect(detail).toMatch(/^On the worker a, an agent switched/);
    expect(filesOn(box, branch)).toContain('third.js');

    await box.lemnos('ticket', 'clear-blocked', 'T-002');
    await cluster.start();
    expect(box.git('show', 'lemnos/integration:requirements.txt')).toBe('left-pad\nright-pad');
    expect(steps('T-002')).toEqual(['implement', 'review-code', 'fix', 'review-code', 'review-stage']);
  });

  test('can be dropped, accepted and squashed, and is never done twice', async () => {
    const { box, agent, store } = await fleetProject(
      [{}, { after: [1] }, { after: [2] }, { after: [3] }],
      { 'T-003 review-code': codeReview(60), 'T-004 implement': { run: 'ls *.js > seen.txt' } },
      { settings: { review } },
    );
    const cluster = clusterOf(box);
    box.commit('Tickets');
    await cluster.addWorker('a');
    await cluster.start();
    const sources = (branch?: string) => filesOn(box, branch).filter((file) => !file.includes('/'));

    expect(await box.lemnos('fleet', 'drop', 'T-002')).toMatchObject({ exitCode: 0 });
    expect(sources(jobOf(box, 'T-003').branch)).toEqual(['loginT-001.js', 'loginT-003.js']);
    for (const id of ['T-002', 'T-003']) expect(await box.json('accept', id)).toMatchObject({ outcome: 'accepted' });
    expect([landed(box).length, leftovers(box)]).toEqual([3, []]);

    box.git('stash', '--quiet');
    box.git('merge', '--squash', 'lemnos/integration^');
    box.git('commit', '--quiet', '--message', 'Squashed');
    box.git('rm', '--quiet', 'loginT-001.js');
    box.git('commit', '--quiet', '--message', 'Removed');
    const turns = agent.calls().length;
    expect(await cluster.start()).toMatchObject({ exitCode: 0 });
    expect(
      new Set(
        agent
          .calls()
          .slice(turns)
          .map(({ ticket }) => ticket),
      ),
    ).toEqual(new Set(['T-004']));
    expect(store.all().map(({ status }) => status)).toEqual(Array(4).fill('done'));

    await box.lemnos('fleet', 'accept');
    expect([sources('HEAD'), box.read('seen.txt')]).toEqual([
      ['loginT-002.js', 'loginT-003.js', 'seen.txt'],
      'loginT-002.js\nloginT-003.js\n',
    ]);
  });
});
