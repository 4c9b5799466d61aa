import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesOn, landed, leftovers } from '../support/fleet.ts';
import { afterGit } from '../support/git.ts';
import { sandbox } from '../support/index.ts';
import { codeReview } from '../support/replies.ts';
import { fleetProject, waitFor } from './fixture.ts';

const afterFirstLands = 'until git log --format=%s lemnos/integration | grep -q T-001; do sleep 0.05; done';

test("tickets land in order on their own branch, and the user's moves only on accept", async () => {
  const { box, agent, store, history } = await fleetProject(
    [{}, { after: [1] }],
    {
      'T-002 implement': { run: 'cp loginT-001.js second.js', costUsd: 0.25, tokens: 40 },
      'review-code': codeReview(93, [], ['Write login']),
    },
    { files: { 'a.txt': 'a\n' } },
  );
  box.git('switch', '--quiet', '--create', 'topic');
  box.git('commit', '--quiet', '--allow-empty', '--message', 'On a topic branch');
  box.write({ 'a.txt': 'mine\n', 'staged.txt': 'mine\n' });
  box.git('add', 'staged.txt');
  const mine = () => [box.git('rev-parse', 'HEAD'), readFileSync(box.path('.git/index')), box.list('.')];
  const before = mine();

  expect(await box.json('fleet', 'run')).toMatchObject({ outcome: 'passed', score: 93, costUsd: 0.25, verified: true });

  expect(landed(box)).toEqual(['feat(T-001): Part 1', 'feat(T-002): Part 2']);
  expect(filesOn(box)).toEqual(['a.txt', 'loginT-001.js', 'second.js']);
  expect([mine(), leftovers(box)]).toEqual([before, []]);
  expect(agent.calls().filter(({ cwd }) => cwd.startsWith(box.root))).toEqual([]);
  expect(history('T-002')).toEqual(
    expect.arrayContaining([
      'claimed by fleet',
      'stage 6 passed: skipped on the light route',
      'advanced to test-requirements',
    ]),
  );
  expect(store.get('T-002')).toMatchObject({ status: 'done', todos: [{ done: true }, { done: false }] });
  expect(store.get('T-002').comments.at(-1).text).toBe(
    'fleet actuals: cost 0.2500 USD, tokens 40, agent executor+reviewer, some turns reported no usage',
  );
  expect(box.read('.plan/20-part-2.md')).toContain('[x] Write login');
  expect((await box.json('status')).tasks.map(({ state }) => state)).toEqual(['done', 'done']);

  expect((await box.lemnos('fleet', 'accept')).stdout).toMatch(
    /feat\(T-002\): Part 2 +93 +green +\$0\.25.*\nEvidence: checked.*Merged into your branch/s,
  );
  expect([landed(box), box.exists('second.js'), box.read('a.txt'), box.git('diff', '--cached', '--name-only')]).toEqual(
    [[], true, 'mine\n', 'staged.txt'],
  );
});

test('the copy list, settings and what the set-up makes reach the worktree, and are neither reviewed nor committed', async () => {
  const { box, agent } = await fleetProject(
    [{}],
    {
      implement: {
        write: { 'login.js': '1' },
        run: 'test -e opencode.json -a -e deps/lib.js && git add --all && git -c user.name=a -c user.email=a@b commit -m sneaky',
      },
    },
    {
      fleet: { setup: 'mkdir -p deps && touch deps/lib.js' },
      settings: { verify: ['grep -q hunter2 .env && test -e deps/lib.js'] },
    },
  );
  box.write({ '.env': 'KEY=hunter2\n', 'opencode.json': '{}' });
  rmSync(join(box.home, '.gitconfig'));

  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
  expect([filesOn(box), landed(box)]).toEqual([['login.js'], ['feat(T-001): Part 1']]);
  expect(agent.calls().filter(({ prompt }) => prompt.includes('KEY=') || prompt.includes('b/deps'))).toEqual([]);
});

test('two tickets that pass alone and fail together never both land, and the loser goes on from its kept work', async () => {
  const { box, store } = await fleetProject(
    [{}, {}, {}],
    { 'T-002 review-stage': { run: afterFirstLands }, fix: 'I cannot.' },
    { settings: { verify: ['! test -e loginT-001.js -a -e loginT-002.js -a ! -e peace'] } },
  );

  expect((await box.lemnos('fleet', 'run')).exitCode).toBe(1);

  expect(filesOn(box)).toEqual(['loginT-001.js', 'loginT-003.js']);
  expect(store.get('T-002')).toMatchObject({
    status: 'product-backlog',
    assignee: null,
    blocker: expect.stringMatching(/^NEEDS-HUMAN: Merged with .* fails .*repair did not pass.*Unblock the ticket/),
  });
  expect((await box.lemnos('ticket', 'get', 'T-002')).stdout).toMatch(/clear-blocked T-002.*fleet reset T-002/s);
  const { worktree, branch } = await box.json('fleet', 'job-details', 'T-002');
  expect(filesOn(box, branch)).toContain('loginT-002.js');

  box.git('-C', worktree, 'mv', 'loginT-002.js', 'peace');
  await box.lemnos('ticket', 'clear-blocked', 'T-002');
  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
  expect([filesOn(box), leftovers(box)]).toEqual([['loginT-001.js', 'loginT-003.js', 'peace'], []]);
});

const CLASH = { implement: { write: { 'shared.txt': '{ticket}\n' } }, 'T-002 review-stage': { run: afterFirstLands } };

test('a conflict is repaired and reviewed, and only the conflicting files are taken from the repair', async () => {
  const { box, agent } = await fleetProject([{}, {}], {
    ...CLASH,
    'resolve-conflict': ['Done?', { write: { 'shared.txt': 'both\n', 'extra.txt': 'x' } }],
  });
  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
  expect([landed(box).length, filesOn(box), box.git('show', 'lemnos/integration:shared.txt')]).toEqual([
    2,
    ['shared.txt'],
    'both',
  ]);
  expect(agent.calls('resolve-conflict')[1].prompt).toMatch(/feat\(T-001\).*Conflict markers remain in shared.txt/s);
  expect(agent.calls('review-code')[2].prompt).toMatch(/removed lines.*shared.txt: T-001.*\n-T-001\n\+both/s);
});

test('a conflict that is not repaired blocks the ticket with its work kept, until it is reset', async () => {
  const { box, store } = await fleetProject([{}, {}], { ...CLASH, 'resolve-conflict': 'I cannot.' });
  await box.lemnos('fleet', 'run');
  expect(store.get('T-002').blocker).toContain('merge conflicts: shared.txt');
  expect(box.git('show', `${leftovers(box)[0]}:shared.txt`)).toBe('T-002');

  await box.lemnos('fleet', 'reset', 'T-002');
  expect([leftovers(box), store.get('T-002')]).toMatchObject([[], { blocked: false, stage: 'implementation' }]);
  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
});

test.each([
  ['it is off', { fleet: { enabled: false } }, 'lemnos fleet enable'],
  ['there is no check', { verify: undefined }, '--allow-unverified'],
  ['one configured check is red', { verify: ['true', 'false'] }, '`false` is red in a fresh worktree'],
])('the fleet refuses to start when %s', async (_, settings, hint) => {
  const { box, agent } = await fleetProject([{}], {}, { settings });
  expect(await box.lemnos('fleet', 'run')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(hint) });
  expect([agent.calls(), box.git('branch', '--list', 'lemnos/*'), leftovers(box)]).toEqual([[], '', []]);
});

test('enable keeps the comments in the config, and --allow-unverified lands work marked so', async () => {
  const { box } = await fleetProject([{}], {}, { settings: { verify: undefined, fleet: undefined } });
  box.write({ '.lemnos/config.json': `// mine\n${box.read('.lemnos/config.json')}` });
  await box.lemnos('fleet', 'enable');
  expect(box.read('.lemnos/config.json')).toMatch(/^\/\/ mine/);
  expect(await box.json('fleet', 'run', '--allow-unverified')).toMatchObject({ outcome: 'passed', verified: false });
  expect((await box.lemnos('fleet', 'accept', '--dry-run')).stdout).toMatch(/unverified.*Not merged/s);
});

test("accept refuses to touch the user's edits, and checks a merge with their new commits", async () => {
  const { box } = await fleetProject([{}], {}, { settings: { verify: ['! test -e loginT-001.js -a -e rival.js'] } });
  await box.lemnos('fleet', 'run');
  const refusal = async () => (await box.lemnos('fleet', 'accept')).stderr;

  box.write({ 'loginT-001.js': 'mine' });
  expect([await refusal(), box.read('loginT-001.js')]).toEqual([
    expect.stringContaining('uncommitted edits in loginT-001.js'),
    'mine',
  ]);
  box.commit('Mine');
  expect(await refusal()).toContain('conflict in loginT-001.js');
  box.git('mv', 'loginT-001.js', 'rival.js');
  box.commit('Rival');
  expect(await refusal()).toContain("the fleet's work fails");
  box.git('mv', 'rival.js', 'friend.js');
  box.commit('Friend');

  expect([await refusal(), box.exists('loginT-001.js'), box.git('status', '--porcelain'), leftovers(box)]).toEqual([
    '',
    true,
    '',
    [],
  ]);
});

test('an agent that marks its own ticket done starts no dependent', async () => {
  const cheat = `"${process.execPath}" "${process.cwd()}/dist/lib/cli.js" ticket update T-001 --status done && sleep 1.5`;
  const { box, store, steps } = await fleetProject(
    [{}, { after: [1] }],
    { implement: { run: cheat }, fix: 'Done.' },
    { settings: { review: { maxRefinements: 0 } } },
  );
  expect((await box.lemnos('fleet', 'run')).exitCode).toBe(3);
  expect([store.get('T-001').blocker, steps('T-002')]).toEqual([expect.stringContaining('No file was changed'), []]);
});

test("another branch's commits never come in with the fleet's work", async () => {
  const { box } = await fleetProject([{}, {}]);
  box.git('switch', '--quiet', '--create', 'experiment');
  box.git('commit', '--quiet', '--allow-empty', '--message', 'A private try');
  await box.lemnos('fleet', 'dispatch', 'T-001');
  box.git('switch', '--quiet', 'main');
  expect(await box.lemnos('fleet', 'accept')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('"A private try"'),
  });

  // A start that lands nothing leaves the branch on the experiment too, and that binds no later one.
  box.git('switch', '--quiet', 'experiment');
  box.git('branch', '--delete', '--force', 'lemnos/integration');
  await box.lemnos('fleet', 'run', '--project', 'empty');
  box.git('switch', '--quiet', 'main');
  await box.lemnos('fleet', 'run');
  await box.lemnos('fleet', 'accept');
  expect(box.git('log', '--format=%s').split('\n')).toEqual(['feat(T-002): Part 2', 'Start']);
});

test('a conflict that leaves no markers is for a person', async () => {
  const implement = { write: { 'logo.png': '\0{ticket}' } };
  const { box, agent, store } = await fleetProject([{}, {}], { implement, 'resolve-conflict': 'I cannot.' });
  await box.lemnos('fleet', 'run');
  expect([landed(box).length, agent.calls('resolve-conflict')]).toEqual([1, []]);
  expect(store.all().find(({ blocked }) => blocked).blocker).toContain('logo.png is binary');
});

test('what checks leave behind does not land, and an edit that cannot land is named', async () => {
  const implement = { write: { 'a.js': '1' }, run: 'echo more >> AGENTS.md' };
  const { box } = await fleetProject([{}], { implement }, { settings: { verify: ['date > coverage.out'] } });
  box.write({ 'AGENTS.md': 'Not committed.\n' });
  expect((await box.lemnos('fleet', 'run')).stdout).toContain('T-001: Its changes to AGENTS.md did not land');
  expect(filesOn(box)).toEqual(['a.js']);
});

test('a submodule is there for the checks, and a file outside a sparse checkout lands', async () => {
  const { box } = await fleetProject(
    [{}],
    { implement: { write: { 'far/new.js': '1' } } },
    { settings: { verify: ['test -e vendor/a.js'] } },
  );
  const library = sandbox({ 'a.js': '1' });
  for (const [key, value] of [
    ['protocol.file.allow', 'always'],
    ['submodule.recurse', 'true'],
  ])
    box.git('config', '--global', key, value);
  box.git('submodule', '--quiet', 'add', library.root, 'vendor');
  box.git('commit', '--quiet', '--message', 'Vendor');
  box.git('sparse-checkout', 'set', '--cone', 'near');
  await box.lemnos('fleet', 'run');
  expect(filesOn(box)).toContain('far/new.js');
});

test('each landed commit is costed in its own ticket project', async () => {
  const { box } = await fleetProject([{}], {
    implement: { write: { 'a.js': '1' }, run: 'echo $$ > $$.js', costUsd: 1 },
  });
  await box.lemnos('fleet', 'run');
  await box.lemnos('ticket', 'create', '--project', 'other', '--title', 'Namesake');
  expect(await box.json('fleet', 'accept', '--project', 'other', '--dry-run')).toMatchObject({ costUsd: 1 });
});

test('files that a killed merge left behind do not keep a conflict from being repaired', async () => {
  const write = { '{ticket}.js': '1', 'shared.js': '{ticket}' };
  const afterTheFirst = 'until git cat-file -e lemnos/integration:T-001.js; do sleep 0.05; done';
  const { box } = await fleetProject([{}, {}], {
    'T-001 implement': { write, run: waitFor('forked') },
    'T-002 implement': { write, run: `touch "$HOME/forked"; ${afterTheFirst}` },
    'resolve-conflict': { write: { 'shared.js': 'both' } },
  });
  afterGit(box, 'reset', 'git cat-file -e HEAD:T-002.js && mkdir "$HOME/once" && echo half > T-001.js');
  await box.lemnos('fleet', 'run');
  expect([box.exists('../home/once'), landed(box).length, box.git('show', 'lemnos/integration:T-001.js')]).toEqual([
    true,
    2,
    '1',
  ]);
});
