import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesOn, landed, leftovers } from '../support/fleet.ts';
import { codeReview } from '../support/replies.ts';
import { fleetProject } from './fixture.ts';

test('what lands is what was reviewed, and whatever else the coder wrote is named', async () => {
  const { box, agent, store } = await fleetProject(
    [{}],
    {
      implement: {
        write: {
          'test/fixtures/users.json': '{}',
          'secret/key.js': '1',
          '.task/99-idea.md': 'An idea.',
          'node_modules/a/index.js': '1',
          'build/release.sh': '1',
          'test/access.log': '1',
          'debug.log': '1',
        },
        run: 'echo MAX_TOKENS=2 >> .env; echo C=3 >> .env.local; echo stray > "$HOME/../my projét/stray.js"',
      },
    },
    {
      files: { '.env': 'A=1\n', '.gitignore': '.env.local\nsecret\nnode_modules\n*.log\n', 'reports/README': '' },
      settings: {
        verify: [
          'mkdir -p build test/fixtures; date > build/out; for f in tmp $(ls test/fixtures); do date > reports/$f.html; done; date > test/fixtures/tmp.db',
        ],
      },
    },
  );
  box.write({ '.env.local': 'MINE=1\n' });

  const [{ detail }] = (await box.json('fleet', 'run')).jobs;

  const changed = box.git('diff', '--name-only', 'HEAD', 'lemnos/integration').split('\n');
  expect(changed).toEqual(['.env', 'test/fixtures/users.json']);
  expect(agent.calls('review-code')[0].prompt.match(/(?<=^diff --git a\/)\S+/gm)).toEqual(changed);
  expect(detail).toMatch(
    /^Its changes to \.env\.local, \.task\/99-idea\.md, build\/release\.sh, secret\/, test\/access\.log did not land.* stray\.js changed in your checkout/,
  );
  expect(store.get('T-001').comments.map(({ text }) => text)).toContain(detail);
});

test.each([
  ['its worktree is lost', (box) => rmSync(join(box.home, '.local/state/lemnos'), { recursive: true })],
  [
    'the repository is moved',
    (box) => {
      renameSync(box.root, `${box.root} 2`);
      box.root += ' 2';
    },
  ],
])('a killed job lands its work with no second coder turn when %s', async (_, mishap) => {
  const { box, steps } = await fleetProject([{}], { 'review-code': [{ hang: true }, {}] });
  const fleet = box.lemnos('fleet', 'run');
  await expect.poll(() => steps('T-001')).toContain('review-code');
  fleet.kill('SIGKILL');
  await fleet;
  await expect.poll(() => box.processes()).toEqual([]);
  mishap(box);

  expect((await box.lemnos('fleet', 'run')).stdout).toContain('1 ticket landed');
  expect([filesOn(box), leftovers(box).filter((line) => line.includes('T-001'))]).toEqual([['loginT-001.js'], []]);
  expect(steps('T-001').filter((step) => !step.startsWith('review'))).toEqual(['implement']);
});

test('an unblocked job gets the packages that landed meanwhile', async () => {
  const { box } = await fleetProject(
    [{}, {}],
    {
      'T-001 implement': { write: { 'requirements.txt': 'left-pad\n' } },
      'T-002 review-code': [codeReview(60), codeReview()],
    },
    {
      files: { 'requirements.txt': '', '.gitignore': 'installed\n' },
      fleet: { setup: 'cp requirements.txt installed' },
      settings: {
        verify: ['test ! -e loginT-002.js || cmp requirements.txt installed'],
        review: { maxRefinements: 0 },
      },
    },
  );
  await box.lemnos('fleet', 'run');
  await box.lemnos('ticket', 'clear-blocked', 'T-002');
  expect([(await box.json('fleet', 'run')).outcome, landed(box).length]).toEqual(['passed', 2]);
  expect((await box.lemnos('fleet', 'accept')).stdout).toContain('requirements.txt changed, so install');
});

test("a coder that switches branch moves none of the user's, and the advice names its worktree", async () => {
  const { box } = await fleetProject([{}], { implement: { write: { 'a.js': '1' }, run: 'git switch --quiet mine' } });
  box.git('branch', 'mine');
  const [{ detail }] = (await box.json('fleet', 'run')).jobs;
  const { worktree, branch } = await box.json('fleet', 'job-details', 'T-001');
  expect(detail).toContain(`\`git -C ${worktree} switch ${branch}\``);
  expect(box.git('rev-parse', 'mine')).toBe(box.git('rev-parse', 'main'));
});

test('/auto_run leaves work that falls short on remarks to a person, and tries again after a blocking issue', async () => {
  const { box, agent, steps } = await fleetProject(
    [],
    {
      'T-001 review-code': codeReview(85, [{ text: 'A name could be clearer.' }]),
      'T-002 review-code': [codeReview(85, [{ text: 'It leaks.', blocking: true }]), codeReview()],
    },
    { settings: { review: { maxRefinements: 0, proof: 'off' } } },
  );
  const backlog = 'openspec/changes/x/tasks.md';
  box.write({ [backlog]: '## 1. Login\n\n- [ ] 1.1 Add a login\n- [ ] 1.2 Fix the leak\n' });
  await box.lemnos('auto', backlog);
  expect([agent.calls('replan'), steps('T-001').filter((step) => step === 'review-code').length]).toEqual([[], 1]);
  expect(box.read('.plan/decisions_openspec-changes-x-tasks.md')).toMatch(/Leave T-001 to a person/);
  await box.lemnos('accept', 'T-001');
  await box.lemnos('auto', backlog);
  expect(landed(box).sort()).toEqual(['feat(T-001): Add a login', 'fix(T-002): Fix the leak']);
});
