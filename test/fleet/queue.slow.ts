import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { filesOn, landed, leftovers } from '../support/fleet.ts';
import { afterGit } from '../support/git.ts';
import { fleetProject } from './fixture.ts';

const lines = (box, log) => readFileSync(join(box.home, log), 'utf8').split('\n').slice(0, -1);
const onBranch = (box, file) => box.git('show', `lemnos/integration:${file}`);
const repairTurns = (agent) => [...agent.calls('fix'), ...agent.calls('resolve-conflict')];
/** Only the merge queue checks a tree that is on no branch. */
const IN_JOB = 'git symbolic-ref --quiet HEAD';
const untilQueued = (count) =>
  `until [ $(grep -l COMPLETED "$(git rev-parse --git-common-dir)"/../.lemnos/runs/.fleet/jobs/*/*.json | wc -l) = ${count} ]; do sleep 0.05; done`;
/** Holds each coder until `count` have forked, so that none starts from another's landed work. */
const together = (count) =>
  `touch "$HOME/forked-{ticket}"; until [ $(ls "$HOME" | grep -c forked-) -ge ${count} ]; do sleep 0.05; done`;

test('waiting work is checked together, a red ticket is found and fixed, and a changelog needs no model', async () => {
  const judge = '[ ! -e bad.js ] || { echo bad.js is in the way; exit 1; }; git write-tree >> "$HOME/green"';
  // The first merge check lasts until every job waits, so that the rest make one batch.
  const verify = [
    `${IN_JOB} || { ! ls *.js >/dev/null 2>&1 || ! mkdir "$HOME/first" 2>&- || { ${untilQueued(5)}; }; ${judge}; }`,
  ];
  const implement = { write: { '{ticket}.js': '1' }, run: `${together(5)}; echo '- {ticket}' >> CHANGELOG.md` };
  const { box, agent } = await fleetProject(
    Array(5).fill({}),
    { implement, 'T-003 implement': { ...implement, write: { 'bad.js': '1' } }, fix: { run: 'mv bad.js T-003.js' } },
    { files: { 'CHANGELOG.md': '# Log\n' }, fleet: { concurrency: 5 }, settings: { verify } },
  );

  expect(await box.json('fleet', 'run')).toMatchObject({ outcome: 'passed', verified: true });

  const ids = [1, 2, 3, 4, 5].map((number) => `T-00${number}`);
  expect(onBranch(box, 'CHANGELOG.md').split('\n').sort()).toEqual(['# Log', ...ids.map((id) => `- ${id}`)]);
  expect([landed(box).length, filesOn(box), leftovers(box)]).toEqual([
    5,
    ['CHANGELOG.md', ...ids.map((id) => `${id}.js`)],
    [],
  ]);
  expect(repairTurns(agent)).toMatchObject([
    { ticket: 'T-003', step: 'fix', prompt: expect.stringMatching(/Merged with .*: bad.js is in the way/) },
  ]);
  expect(agent.calls('review-code').at(-1).prompt).toContain('+++ b/T-003.js');
  const green = lines(box, 'green');
  expect(new Set(green).size, 'no tree is checked twice').toBe(green.length);
  expect(green).toEqual(expect.arrayContaining(box.git('reflog', '--format=%T', 'lemnos/integration').split('\n')));
});

test('a fleet that is killed as a batch moves the branch lands each ticket once', async () => {
  const verify = [`${IN_JOB} || ! ls *.js || ! mkdir "$HOME/first" || { ${untilQueued(3)}; }`];
  const { box, agent, store } = await fleetProject([{}, {}, {}], {}, { settings: { verify } });
  const isLastMove = '[ $(git rev-list --count HEAD..lemnos/integration) = 3 ] && mkdir "$HOME/killed"';
  afterGit(box, 'update-ref', `${isLastMove} && kill -9 $PPID`);
  expect((await box.lemnos('fleet', 'run')).signal).toBe('SIGKILL');
  const tip = box.git('rev-parse', 'lemnos/integration');

  await box.lemnos('fleet', 'run');

  expect([box.git('rev-parse', 'lemnos/integration'), agent.calls().length, leftovers(box)]).toEqual([tip, 9, []]);
  expect(store.all().map(({ status }) => status)).toEqual(['done', 'done', 'done']);
});

test('tickets that all rewrite one line get one repair each', async () => {
  const { box, agent } = await fleetProject(
    Array(4).fill({}),
    {
      implement: { write: { 'routes.js': '{ticket}\n' }, run: together(4) },
      'resolve-conflict': { run: "sed -i '/^[<=>]\\{7\\}/d' routes.js" },
    },
    { files: { 'routes.js': 'none\n' } },
  );
  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
  expect(onBranch(box, 'routes.js').split('\n').sort()).toEqual(['T-001', 'T-002', 'T-003', 'T-004']);
  expect([agent.calls('resolve-conflict').length, agent.calls('review-code').length]).toEqual([3, 7]);
});

test("a repair that deletes another ticket's line does not land on a reviewer's silence", async () => {
  const { box, agent, store } = await fleetProject([{}, {}], {
    implement: { write: { 'routes.js': '{ticket}\n' }, run: together(2) },
    'resolve-conflict': { run: 'git checkout --ours routes.js' },
    fix: 'It is fine.',
  });
  await box.lemnos('fleet', 'run');
  const [winner, loser] = store.all().sort((a, b) => a.blocked - b.blocked);
  const finding = `Lines that other tickets have landed were deleted: routes.js: ${winner.id}.`;
  expect([onBranch(box, 'routes.js'), loser.blocker]).toEqual([winner.id, expect.stringContaining(finding)]);
  expect(agent.calls('review-code')[2].prompt).toContain(`F1: ${finding}`);
});

test('a lockfile that conflicts is regenerated without a model', async () => {
  const manifest = (name, more = {}) => `${JSON.stringify({ name, version: '1.0.0', ...more }, null, 2)}\n`;
  const npm = 'npm install --offline --no-audit --no-fund';
  const { box, agent } = await fleetProject(
    [{}, {}],
    {
      implement: { write: { 'packages/{ticket}/package.json': manifest('{ticket}') }, run: `${together(2)}; ${npm}` },
    },
    {
      files: { 'package.json': manifest('shop', { workspaces: ['packages/*'] }), '.gitignore': 'node_modules\n' },
      settings: { verify: ['for name in $(ls packages); do test -e node_modules/$name || exit; done'] },
    },
  );
  execaSync('sh', ['-c', npm], { cwd: box.root, env: box.env, extendEnv: false });
  box.git('add', 'package-lock.json');
  box.git('commit', '--quiet', '--message', 'Lock');

  expect((await box.json('fleet', 'run')).outcome).toBe('passed');

  const { packages } = JSON.parse(onBranch(box, 'package-lock.json'));
  expect(Object.keys(packages)).toEqual(expect.arrayContaining(['node_modules/T-001', 'node_modules/T-002']));
  expect([landed(box).length, repairTurns(agent), agent.calls('review-code').length]).toEqual([2, [], 2]);
});

test('a check that fails every third run costs no ticket and no turn', async () => {
  const verify = [`flock "$HOME/lock" sh -c 'echo >> "$HOME/runs"; [ $(( $(wc -l < "$HOME/runs") % 3 )) != 0 ]'`];
  const { box, agent } = await fleetProject(Array(5).fill({}), {}, { settings: { verify } });
  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
  expect([landed(box).length, repairTurns(agent)]).toEqual([5, []]);
});

test('a check on a fixed port costs no ticket and no turn, and the fleet says what it did', async () => {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const listen = `const s = require('net').createServer().listen(${server.address().port}, '127.0.0.1', () => setTimeout(() => s.close(), 700))`;
  await new Promise((resolve) => server.close(resolve));
  const { box, agent } = await fleetProject(
    Array(3).fill({}),
    { implement: { write: { '{ticket}.js': '1' }, run: together(3) } },
    { files: { 'listen.cjs': listen }, settings: { verify: ['node listen.cjs'] } },
  );
  expect(await box.json('fleet', 'run')).toMatchObject({
    outcome: 'passed',
    notes: [expect.stringContaining('set fleet.checksAtOnce to 1')],
  });
  expect([landed(box).length, repairTurns(agent)]).toEqual([3, []]);
});

test('a job that is stopped in a batch stays out, and the rest of the batch lands', async () => {
  const hang = `! ls *T-00*.js || [ -e "$HOME/go" ] || { touch "$HOME/checking"; sleep 600; }`;
  const { box } = await fleetProject([{}, {}], {}, { settings: { verify: [`${IN_JOB} || ${hang}`] } });
  const fleet = box.lemnos('fleet', 'run');
  const states = async () => (await box.json('fleet', 'jobs')).map(({ state }) => state);
  await expect.poll(() => box.exists('../home/checking')).toBe(true);
  await expect.poll(states).toEqual(['COMPLETED', 'COMPLETED']);
  expect(box.git('worktree', 'list').split('\n'), 'waiting jobs have no worktree').toHaveLength(2);
  const checked = box.git('worktree', 'list', '--porcelain').match(/(?<=^HEAD ).*/gm)[1];
  const [stopped] = /T-00\d/.exec(filesOn(box, checked).join());

  box.write({ '../home/go': '' });
  await box.lemnos('fleet', 'stop', stopped);

  expect([(await fleet).exitCode, landed(box).length, filesOn(box).join().includes(stopped)]).toEqual([4, 1, false]);
});

test('a commit that a person puts on the branch during a merge check is kept, and checked with the work', async () => {
  const commit = 'git update-ref refs/heads/lemnos/integration $(git commit-tree -m Mine -p HEAD^ HEAD^^{tree})';
  const verify = [`${IN_JOB} || ! ls *.js || ! mkdir "$HOME/once" || ${commit}`];
  const { box } = await fleetProject([{}], {}, { settings: { verify } });
  expect([(await box.json('fleet', 'run')).outcome, landed(box)]).toEqual(['passed', ['Mine', 'feat(T-001): Part 1']]);
});

test('a job with nothing to land is not called verified', async () => {
  const { box, store } = await fleetProject([{}]);
  await store.edit('T-001', (ticket) => Object.assign(ticket, { stage: 'test-requirements' }));
  expect(await box.json('fleet', 'run')).toMatchObject({
    verified: false,
    jobs: [{ outcome: 'passed', verified: false }],
  });
});
