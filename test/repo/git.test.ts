import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { withStopSignal } from '../../lib/base/stop-scope.ts';
import { git, revision, tryGit } from '../../lib/repo/git.ts';
import { fleetProject, waitFor } from '../fleet/fixture.ts';
import { isAlive, scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { landed } from '../support/fleet.ts';
import { installHook } from '../support/git.ts';
import { sandbox } from '../support/index.ts';
import { lacks } from '../support/programs.ts';

const HANG = 'echo $$ > "$HOME/pid"; exec sleep 600';

async function hangingPid(box) {
  await expect.poll(() => box.exists('../home/pid') && box.read('../home/pid')).toMatch(/\d\n/);
  return Number(box.read('../home/pid'));
}

/** A project in which git hangs, in a filter, when it reads what the coder wrote. */
function hangingProject() {
  const box = sandbox(withPlan);
  scriptAgent(box);
  box.configure({ verify: ['true'] });
  box.write({ '.git/info/attributes': 'login.js filter=hang\n' });
  box.git('config', 'filter.hang.clean', HANG);
  return box;
}

test('git is started in one place', () => {
  const starts = /(?:execa|spawn|exec|Program)\w*\(\s*\[?'git'|from 'simple-git'/;
  const files = readdirSync('lib', { recursive: true }).filter((file) => file.endsWith('.ts'));
  expect(files.filter((file) => starts.test(readFileSync(join('lib', file), 'utf8'))).sort()).toEqual([
    'repo/git-client.ts',
    'repo/git-process.ts',
  ]);
});

describe('a git that hangs', () => {
  test('is ended by `lemnos stop`, and the run can be resumed', async () => {
    const box = hangingProject();
    const run = box.json('orch', '10');
    const filter = await hangingPid(box);

    expect((await box.json('stop')).stopped).toHaveLength(1);
    expect([(await run).outcome, isAlive(filter)]).toEqual(['stopped', false]);

    box.git('config', 'filter.hang.clean', 'cat');
    expect(await box.json('resume')).toMatchObject({ outcome: 'passed', attempts: { implement: 1 } });
  });

  test('does not outlive a kill', async () => {
    const box = hangingProject();
    const run = box.lemnos('orch', '10');
    await hangingPid(box);
    run.kill('SIGKILL');
    await expect.poll(() => box.processes()).toEqual([]);
  });

  test("does not outlive a kill in the user's hook either, and spares the rest of the process group", async () => {
    const box = sandbox();
    await box.lemnos('ticket', 'create', '--title', 'One');
    installHook(box, 'pre-commit', HANG);
    // This test's own process is in that group.
    const run = box.lemnos('fleet', 'sync-store');
    await hangingPid(box);
    run.kill('SIGKILL');
    await expect.poll(() => box.processes()).toEqual([]);
    expect(box.list('.git').filter((name) => name.endsWith('.lock'))).toEqual([]);
  });

  test('times out with an error, which no caller can take for an answer', async ({ onTestFinished }) => {
    const { root } = sandbox();
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('LEMNOS_GIT_TIMEOUT_MINUTES', '0.005');
    await expect(tryGit(root, ['hang'], { settings: ['alias.hang=!sleep 600'] })).rejects.toThrow(
      /git hang took over 0.005 minutes.*LEMNOS_GIT_TIMEOUT_MINUTES/,
    );
    vi.stubEnv('LEMNOS_GIT_TIMEOUT_MINUTES', 'soon');
    await expect(revision(root, 'HEAD')).rejects.toThrow('Set it to a number above 0');
  });
});

test('a git that is killed is no answer', async () => {
  const killed = tryGit(sandbox().root, ['die'], { settings: ['alias.die=!kill -9 $PPID'] });
  await expect(killed).rejects.toThrow('git die was killed');
});

test('after a stop, git can still clean up', async () => {
  const box = sandbox();
  await withStopSignal(AbortSignal.abort(), () => git(box.root, ['branch', 'kept']));
  expect(box.git('branch', '--list', 'kept')).toContain('kept');
});

test('a daemon that git starts does not hold up its answer', async () => {
  const box = sandbox();
  const daemon = `setsid sh -c 'touch "$HOME/up"; while [ -d "$HOME" ]; do sleep 0.1; done' & ${waitFor('up')}`;
  const options = { env: box.env, settings: [`alias.serve=!${daemon}; echo served`] };
  expect(await git(box.root, ['serve'], options)).toBe('served');
});

test("the user's hooks run for `fleet accept`, and for nothing that the fleet does by itself", async () => {
  const { box } = await fleetProject([{}]);
  const hooks = [
    'post-checkout',
    'post-merge',
    'post-commit',
    'post-index-change',
    'reference-transaction',
    'fsmonitor',
  ];
  for (const name of hooks) installHook(box, name, `echo "${name} $PWD" >> "$HOME/hooks"; [ ${name} != fsmonitor ]`);
  box.git('config', 'core.fsmonitor', `'${box.path('.git/hooks/fsmonitor')}'`);

  await box.lemnos('fleet', 'run');
  expect([landed(box).length, box.exists('../home/hooks')]).toEqual([1, false]);

  await box.lemnos('fleet', 'accept');
  expect(box.read('../home/hooks').match(/^post-merge .*/gm)).toEqual([`post-merge ${box.root}`]);
});

test('Ctrl-C in a post-merge hook ends the hook, and `fleet accept` reports the merge that it made', async () => {
  const { box } = await fleetProject([{}]);
  await box.lemnos('fleet', 'run');
  installHook(box, 'post-merge', HANG);
  const accept = box.start(['fleet', 'accept'], { detached: true });
  const hook = await hangingPid(box);

  process.kill(-accept.pid, 'SIGINT');

  expect(await accept).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Merged into your branch') });
  expect([landed(box), isAlive(hook)]).toEqual([[], false]);
});

test.skipIf(lacks('git-lfs'))('Git LFS works without its hooks', async () => {
  const { box } = await fleetProject([{}], { implement: { run: 'echo more >> data.bin' } });
  box.git('lfs', 'install', '--local');
  box.write({ '.gitattributes': '*.bin filter=lfs -text\n', 'data.bin': 'content\n' });
  box.configure({ verify: ['grep -q content data.bin'] });
  box.commit('Add data');

  await box.lemnos('fleet', 'run');
  await box.lemnos('fleet', 'accept');

  expect(box.read('data.bin')).toBe('content\nmore\n');
  expect([box.git('show', 'HEAD:data.bin'), box.git('diff', '--name-only', 'HEAD~', 'HEAD')]).toEqual([
    expect.stringContaining('oid sha256:'),
    'data.bin',
  ]);
});
