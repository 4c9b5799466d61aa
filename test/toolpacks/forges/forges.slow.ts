import { describe, expect, test } from 'vitest';
import { parseRemote } from '../../../lib/toolpacks/forges/connect.ts';
import { scriptAgent } from '../../support/agent.ts';
import { installHook } from '../../support/git.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { toolsOf } from '../client.ts';
import { standInForge } from './stand-in.ts';

const AWKWARD = {
  title: '@all a|b `x` $(touch pwned) {{id}}',
  body: '---\r\nstatus: done\r\n---\r\n```\r\n## History\r\n!`touch pwned` \u001b[2J',
  labels: ['lemnos', 'bug', 'a, "b"'],
};

describe.each([
  { type: 'github', program: 'gh' },
  { type: 'gitlab', program: 'glab' },
])('$type', (kind) => {
  const isExcused = kind.program === 'glab' && process.env.LEMNOS_TEST_WITHOUT_GLAB;
  const check = test.skipIf(isExcused || lacks(kind.program, 'openssl'));

  check('labelled open issues become tickets once, and their text stays text', async () => {
    const box = sandbox();
    const forge = await standInForge(box, kind, [
      AWKWARD,
      { labels: ['other é&x'] },
      { closed: true },
      { hidden: true },
      {},
    ]);
    const call = await toolsOf(box, 'forge,tasks');
    expect((await call('forge_import', { dry_run: true })).tickets).toHaveLength(2);
    expect(box.exists('.opencode')).toBe(false);

    await Promise.all([box.lemnos('forge', 'import'), box.lemnos('forge', 'import')]);
    const ticket = await call('task_get', { ticket_id: 'T-001' });
    expect(ticket).toMatchObject({
      title: AWKWARD.title,
      labels: AWKWARD.labels,
      type: 'bug',
      status: 'product-backlog',
      stage: 'architecture',
    });
    expect(ticket.description).toContain('---\nstatus: done\n---\n```\n## History\n!`touch pwned`');
    expect(ticket.description).not.toContain('\u001b');
    expect((await call('task_readiness')).map(({ kind }) => kind)).toEqual(['READY', 'READY']);

    await call('task_archive', { ticket_id: 'T-002' });
    forge.issues[0].title = 'Edited afterwards';
    expect((await call('forge_import')).tickets).toMatchObject([
      { id: 'T-001', issue: 1, created: false },
      { id: 'T-002', issue: 5, created: false },
    ]);
    expect(await call('task_get', { ticket_id: 'T-001' })).toEqual(ticket);
    expect((await call('forge_import', { label: 'other é&x', full: true })).tickets).toMatchObject([
      { id: 'T-003', issue: 2 },
    ]);
    expect(await call('task_get', { ticket_id: 'T-003' })).toMatchObject({ stage: 'requirements', route: 'full' });
    expect([(await call('task_doctor')).ok, box.exists('pwned')]).toEqual([true, false]);
  });

  check('every page is read, and a refused log-in says what to do', async () => {
    const box = sandbox();
    await standInForge(box, kind, Array(101).fill({}));
    expect((await box.json('forge', 'import', '--dry-run')).tickets).toHaveLength(101);
    Object.assign(box.env, { GH_ENTERPRISE_TOKEN: 'wrong', GITLAB_TOKEN: 'wrong' });
    const { exitCode, stderr } = await box.lemnos('forge', 'import');
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(`401.*${kind.program} auth status`)]);
  });

  check('each issue gets one status comment, which follows its ticket', async () => {
    const box = sandbox();
    const forge = await standInForge(box, kind, [{}, {}]);
    const report = async (...flags) => (await box.json('forge', 'report', ...flags)).issues.map(({ action }) => action);
    await box.lemnos('forge', 'import');
    expect([await report('--dry-run'), forge.comments]).toEqual([['added', 'added'], []]);

    await Promise.all([report(), report()]);
    await box.lemnos('ticket', 'set-blocked', 'T-001', '--blocker', 'A private log');
    expect(await report()).toEqual(['updated', 'unchanged']);
    expect(forge.comments).toMatchObject([
      { issue: 1, body: 'Tracked as T-001: blocked, at the architecture stage.' },
      { issue: 2, body: 'Tracked as T-002: waiting, at the architecture stage.' },
    ]);

    forge.comments.length = 0;
    forge.issues.shift();
    const { exitCode, stdout } = await box.lemnos('forge', 'report');
    expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/^#1 +failed .*404.*\n#2 +added/)]);
  });

  check('an issue goes through the fleet to a pull request, which later work updates', async () => {
    const box = sandbox();
    scriptAgent(box, { implement: { run: 'touch "$LEMNOS_TICKET.js"', reply: 'Done' } });
    const forge = await standInForge(box, kind, [AWKWARD]);
    box.configure({ verify: ['true'], fleet: { enabled: true } });
    box.commit('Configure');
    const remoteBranches = () => box.git('ls-remote', '--heads', forge.bare);
    const work = async () => {
      await box.lemnos('forge', 'import');
      expect((await box.json('fleet', 'run')).outcome).toBe('passed');
    };
    expect(await box.lemnos('forge', 'pr')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('Run the fleet first'),
    });
    await work();

    expect((await box.lemnos('forge', 'pr', '--dry-run')).stderr).toContain('2 commits of yours');
    expect((await box.lemnos('forge', 'pr', '--branch', 'main')).exitCode).toBe(2);
    expect([remoteBranches(), forge.pulls]).toEqual(['', []]);

    // Git LFS uploads its objects from this hook.
    installHook(box, 'pre-push', 'touch "$HOME/pre-push"');
    expect(await box.json('forge', 'pr', '--draft')).toMatchObject({
      action: 'opened',
      url: expect.stringMatching(/\/1$/),
    });
    expect(box.exists('../home/pre-push')).toBe(true);
    const [pull] = forge.pulls;
    expect(pull).toMatchObject({ head: 'lemnos/integration', base: 'main', draft: true });
    expect(pull.body).toContain("| `fix(T-001): @all a\\|b 'x' $(touch pwned) {{id}}` |");
    expect(pull.body).toMatch(/\| 9\d \| green \| cost unknown \|.*Checks: `true`\n\nCloses #1\n/s);

    pull.body = `Before\r\n${pull.body.replaceAll('\n', '\r\n')}\r\nAfter`;
    forge.issues.push({ number: 2, title: 'Second', labels: ['lemnos'] });
    await work();
    expect((await box.json('forge', 'pr')).action).toBe('updated');
    expect(forge.pulls).toMatchObject([
      { body: expect.stringMatching(/^Before\r\n.*Closes #1\r\n\r\nCloses #2\r\n.*\r\nAfter$/s) },
    ]);
    expect(pull.body.match(/lemnos:start/g)).toHaveLength(1);
    expect(remoteBranches()).toBe(`${box.git('rev-parse', 'lemnos/integration')}\trefs/heads/lemnos/integration`);

    const theirs = box.git('commit-tree', '-m', 'Theirs', 'HEAD^{tree}');
    box.git('push', '--quiet', '--force', forge.bare, `${theirs}:refs/heads/lemnos/integration`);
    expect(await box.lemnos('forge', 'pr')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('never forces'),
    });
    expect(remoteBranches()).toContain(theirs);
  });
});

test.each([
  ['git@GitHub.example:acme/shop.git', { host: 'github.example', path: 'acme/shop' }],
  ['ssh://git@forge.example:2222/a/b/c.git', { host: 'forge.example', path: 'a/b/c' }],
  ['https://me:secret@forge.example:8443/a/b.js/', { host: 'forge.example:8443', path: 'a/b.js' }],
  ['/srv/git/shop.git', undefined],
  ['C:/git/shop', undefined],
  ['https://forge.example/shop', undefined],
])('the remote %s is %j', (address, place) => {
  expect(parseRemote(address)).toEqual(place);
});

test('without a remote, or with one of an unknown kind, the error names the setting', async () => {
  const box = sandbox();
  expect(await box.lemnos('forge', 'import')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('forge.remote'),
  });
  box.git('remote', 'add', 'origin', 'git@127.0.0.1:acme/shop.git');
  expect(await box.lemnos('forge', 'import')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('forge.type'),
  });
});
