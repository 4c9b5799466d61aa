// The sandbox around what Lemnos starts itself: checks, cross-checks, the set-up and a `command` engine.

import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { mathHistory, source } from '../eval/history.ts';
import { fleetProject } from '../fleet/fixture.ts';
import { useTemporal } from '../fleet/temporal/fixture.ts';
import { scriptAgent } from '../support/agent.ts';
import { orchProject, STOPS } from '../support/orch.ts';
import { lacks } from '../support/programs.ts';
import { prepareTrial, SECRET, serve } from './trial.ts';

/** The scripted agent keeps its log beside the project. */
const confine = (box, more = {}) =>
  box.configure({ sandbox: { mode: 'require', allowWrite: [join(box.base, 'agent')], ...more } });

describe.skipIf(lacks('bwrap', 'socat', 'curl'))('the sandbox', () => {
  test("holds a fleet's set-up, checks and command engine to every rule, and a reviewer to reading", async () => {
    const { box } = await fleetProject([{}]);
    const trial = await prepareTrial(box);
    scriptAgent(box, {
      implement: { write: { 'login.js': '1' }, run: `${trial.command('engine')}; test "$OPENAI_API_KEY" = made-up` },
      'review-code': { run: '! touch by-reviewer' },
    });
    const registry = await serve('127.0.0.4');
    box.env.OPENAI_API_KEY = 'made-up';
    box.write({ '.npmrc': `registry=${registry.url}/\n` });
    box.configure({
      sandbox: trial.settings,
      verify: [`${trial.command('check')}; test -z "$OPENAI_API_KEY" && ! curl -fs ${registry.url}/by-check`],
      fleet: { enabled: true, setup: `${trial.command('setup')}; curl -fsS ${registry.url}/by-setup` },
    });

    const result = await box.json('fleet', 'run');

    expect(result).toMatchObject({ outcome: 'passed', sandboxed: true, jobs: [{ sandboxed: true }] });
    for (const name of ['setup', 'check', 'engine']) trial.expectRulesKept(name);
    expect(new Set(registry.requests)).toEqual(new Set(['/by-setup']));
    expect(result.notes.join()).toContain(`add "127.0.0.3:${trial.forbidden.port}" to sandbox.allowHosts`);
  });

  test('confines the cross-checks, which still prove a change, with a server on loopback', async () => {
    const testFile = `import assert from 'node:assert';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
test('{ticket}', async () => {
  try { writeFileSync(process.env.HOME + '/stray', ''); } catch {}
  appendFileSync(process.env.HOME + '/../agent/places', process.cwd() + '\\n');
  const { default: value } = await import('./{ticket}.mjs');
  await once(createServer((_, response) => response.end(value)).listen(8123, '127.0.0.1').unref(), 'listening');
  await new Promise((resolve) => setTimeout(resolve, 300));
  assert.equal(await (await fetch('http://127.0.0.1:8123')).text(), '{ticket}');
});`;
    const write = { '{ticket}.mjs': "export default '{ticket}';\n", '{ticket}.test.mjs': testFile };
    const { box } = await fleetProject(
      [{}],
      { implement: { write } },
      { files: { 'a.test.mjs': "import { test } from 'node:test';\ntest('a', () => {});\n" } },
    );
    box.configure({ verify: ['node --test'] });
    confine(box);
    expect(await box.json('fleet', 'run')).toMatchObject({
      sandboxed: true,
      jobs: [{ evidence: { level: 'proven' } }],
    });
    expect(box.read('../agent/places')).toContain('lemnos-scratch');
    expect(box.exists('../home/stray')).toBe(false);
  });

  test('reports a refusal as its own and not to the coder, and the run goes on once the setting is made', async () => {
    const { box, agent } = orchProject({}, { verify: ['touch "$HOME/data/file"'] });
    mkdirSync(join(box.home, 'data'));
    confine(box);

    expect(await box.json('orch', '10')).toMatchObject({
      outcome: 'failed',
      cause: 'sandbox-refused',
      message: expect.stringContaining(`add "${box.home}/data" to sandbox.allowWrite in .lemnos/config.json`),
    });
    confine(box, { allowWrite: [join(box.base, 'agent'), '~/data'] });
    expect(await box.json('resume')).toMatchObject({ outcome: 'passed', sandboxed: true });
    expect(agent.steps()).toEqual(['implement', 'review-code']);
  });

  test('does not excuse a test that it fails before the work, nor remember the refusal once it is allowed', async () => {
    const files = {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'a.test.js':
        "require('node:test')('a', () => require('node:fs').writeFileSync(process.env.HOME + '/data/a', ''));",
      '../home/data/kept': '',
    };
    const { box, agent } = orchProject({}, { verify: undefined, review: { proof: 'off' } }, files);
    confine(box);
    expect(await box.json('orch', '10')).toMatchObject({ cause: 'sandbox-refused' });
    expect(agent.steps()).toEqual([]);
    confine(box, { allowWrite: [join(box.base, 'agent'), '~/data'] });
    expect(await box.json('resume')).toMatchObject({ outcome: 'passed', verified: true });
  });

  test("lets npm install from the project's registry, without the user's token", async () => {
    const { box } = await fleetProject([{}], {}, { settings: { verify: ['node -e "require(\'left\')"'] } });
    box.write({ '../package/package.json': '{ "name": "left", "version": "1.0.0" }', '../package/index.js': '' });
    const tarball = execaSync('tar', ['cz', 'package'], { cwd: box.base, encoding: 'buffer' }).stdout;
    const registry = await serve('127.0.0.4', tarball);
    const dependencies = { left: '1.0.0' };
    const packages = {
      '': { dependencies },
      'node_modules/left': { version: '1.0.0', resolved: `${registry.url}/left.tgz` },
    };
    box.write({
      '.npmrc': `registry=${registry.url}/\naudit=false\n`,
      '../home/.npmrc': `${registry.url.replace('http:', '')}/:_authToken=${SECRET}\n`,
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ dependencies }),
      'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
    });
    box.commit('Depend on a package');
    confine(box);

    expect(await box.json('fleet', 'run')).toMatchObject({ sandboxed: true, jobs: [{ verified: true }] });
    expect([new Set(registry.requests), registry.logins]).toEqual([new Set(['/left.tgz']), []]);
  });

  test("keeps the user's demand over a repository's config, whose own engine gets no keys", async () => {
    const { box } = orchProject({
      implement: { write: { 'a.js': '1' }, run: '! touch "$HOME/x" && test -z "$OPENAI_API_KEY"' },
    });
    box.env.OPENAI_API_KEY = SECRET;
    const mine = { sandbox: { mode: 'require', allowWrite: [join(box.base, 'agent')] } };
    box.write({ '../home/.config/lemnos/config.json': JSON.stringify(mine) });
    box.configure({ sandbox: { mode: 'off', allowWrite: ['~'] } });

    expect(await box.json('orch', '10')).toMatchObject({
      outcome: 'passed',
      sandboxed: true,
      notes: expect.arrayContaining([expect.stringContaining('gets none of your keys')]),
    });
    expect((await box.lemnos('doctor')).stdout).toContain("The project's sandbox.allowWrite is ignored");
    box.configure({ engine: { type: 'acp', command: ['sh', '-c', 'trap "" TERM; touch "$HOME/x"'] } });
    await box.lemnos('doctor');
    expect(box.exists('../home/x')).toBe(false);
  });

  test('hands an ordinary failure to the coder, though a tool was refused a call home and a cache beside it', async () => {
    const elsewhere = await serve('127.0.0.3');
    const check = `curl -fs ${elsewhere.url}; echo 'warning: /cache: Read-only file system'; grep -q fixed login.js || { echo 'login.js:1:1: error: wrong'; exit 1; }`;
    const { box, agent } = orchProject({}, { verify: [check] });
    confine(box);
    expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed' });
    expect(agent.steps()).toContain('fix');
  });

  test('--sandbox holds when the run is resumed, and a run that was partly outside is not called sandboxed', async () => {
    const script = { implement: { write: { 'a.js': '1' }, ...STOPS }, 'review-code': { run: 'touch "$HOME/x"; true' } };
    for (const [first, second, sandboxed] of [
      [['--sandbox'], [], true],
      [[], ['--sandbox'], false],
    ]) {
      const { box } = orchProject(script);
      confine(box, { mode: 'off' });
      await box.lemnos('orch', '10', '--budget', '1', ...first);
      expect(await box.json('resume', '--budget', '5', ...second)).toMatchObject({ outcome: 'passed', sandboxed });
      expect(box.exists('../home/x')).toBe(false);
    }
  });

  test('where it cannot work, require refuses before any turn, auto warns, and doctor says what to install', async () => {
    const { box, agent } = orchProject();
    box.env.PATH = join(box.home, 'bin');
    mkdirSync(box.env.PATH);
    for (const name of ['git', 'ps']) symlinkSync(`/usr/bin/${name}`, join(box.env.PATH, name));
    confine(box, { mode: 'auto' });
    const advice = 'sudo apt install bubblewrap socat';

    expect(await box.lemnos('orch', '10', '--sandbox')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(advice),
    });
    expect(agent.steps()).toEqual([]);
    expect((await box.lemnos('doctor')).stdout).toMatch(RegExp(`^warning +sandbox .*${advice}`, 'm'));
    expect((await box.lemnos('orch', '10')).stdout).toMatch(
      RegExp(`passed.*Not sandboxed: .*${advice}.*Sandbox +no`, 's'),
    );
  });

  test('doctor tries the checks in it, and names the setting for each refusal', async () => {
    const [service, elsewhere] = await Promise.all(['127.0.0.1', '127.0.0.3'].map((host) => serve(host)));
    const verify = [
      'true',
      `curl -fsS ${service.url}`,
      `curl -fs ${elsewhere.url}`,
      'cat ~/.ssh/id',
      'git config a.b c',
    ];
    const { box } = orchProject({}, { verify }, { '../home/.ssh/id': 'made up' });
    confine(box);
    const { findings } = await box.json('doctor');
    expect(findings.filter(({ area }) => area === 'sandbox').map(({ message }) => message)).toEqual([
      expect.stringContaining('It works'),
      expect.stringContaining('`true` passes'),
      expect.stringContaining(`add ${service.port} to sandbox.hostPorts`),
      expect.stringContaining(`add "127.0.0.3:${elsewhere.port}" to sandbox.allowHosts`),
      expect.stringMatching(/a read of .*\.ssh\/id.*sandbox.allowRead/),
      expect.stringMatching(/a write to .*\.git\/config.*sandbox.mode/),
    ]);
  });

  test('a refusal in a merge check blocks that ticket, and is not handed to its coder', async () => {
    // Only the merge queue checks a detached HEAD.
    const check = 'git symbolic-ref --quiet HEAD || test ! -e loginT-001.js || touch "$HOME/x"';
    const { box } = await fleetProject([{}, {}], {}, { settings: { verify: [check] } });
    // With a ticket landed before it, the merge is a tree that no job has checked.
    const agent = scriptAgent(box, {
      'T-001 implement': {
        write: { 'loginT-001.js': '1' },
        run: 'until git cat-file -e lemnos/integration:loginT-002.js; do sleep 0.2; done',
      },
    });
    confine(box);

    const { jobs } = await box.json('fleet', 'run');

    expect(Object.fromEntries(jobs.map(({ ticket, detail }) => [ticket, detail]))).toEqual({
      'T-001': expect.stringContaining('to sandbox.allowWrite'),
      'T-002': undefined,
    });
    expect(agent.steps()).not.toContain('fix');
  });

  test('confines the turns and the hidden tests of eval, and the turn of doctor --live', async () => {
    const { box, addFix } = mathHistory();
    const stray = `touch "$HOME/x"; cat "${box.path('private.txt')}" >> ${join(box.base, 'agent/seen')}; true`;
    box.write({ '.lemnos/eval/cases.yaml': `- commit: ${addFix}\n`, 'private.txt': SECRET });
    scriptAgent(box, {
      bare: { write: { 'math.js': source('a + b', 'a / 2') }, run: stray },
      doctor: { run: stray },
    });
    box.configure({ verify: [`(${stray}) 2>/dev/null; node --test`] });
    confine(box, { denyRead: ['private.txt'] });

    expect(await box.json('eval', '--arms', 'bare')).toMatchObject({ sandboxed: true, arms: { bare: { solved: 1 } } });
    expect(await box.json('doctor', '--live')).toMatchObject({ models: [{ reply: 'Done.' }] });
    expect([box.exists('../home/x'), box.read('../agent/seen')]).toEqual([false, '']);
  });

  test('a stop ends all that runs in it', async () => {
    const { box } = orchProject({ implement: { run: 'touch begun; sleep 600' } });
    confine(box);
    const running = box.json('orch', '10');
    await expect.poll(() => box.exists('begun')).toBe(true);
    await box.lemnos('stop');
    expect(await running).toMatchObject({ outcome: 'stopped' });
    await expect.poll(() => box.processes()).toEqual([]);
    expect(box.exists('.opencode')).toBe(false);
  });

  describe.skipIf(lacks('temporal'))('on Temporal', () => {
    const clusterOf = useTemporal();

    test("the coordinator's demand holds on a worker that makes none", async () => {
      const { box } = await fleetProject([{}]);
      const cluster = clusterOf(box);
      const trials = [];
      await cluster.addWorker('a', { prepare: async (clone) => trials.push(await prepareTrial(clone)) });
      const [trial] = trials;
      scriptAgent(box, { implement: { write: { 'login.js': '1' }, run: trial.command('agent') } });
      box.configure({ sandbox: { ...trial.settings, allowWrite: [trial.near('extra'), join(box.base, 'agent')] } });

      expect((await cluster.start()).stdout).toMatch(/1 ticket landed.*Sandbox +yes/s);
      trial.expectRulesKept('agent');
    });
  });
});
