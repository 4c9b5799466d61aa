// The sandbox around what Lemnos starts itself: checks, cross-checks, the set-up and a `command` engine.

import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fleetProject } from '../fleet/fixture.ts';
import { useTemporal } from '../fleet/temporal/fixture.ts';
import { scriptAgent } from '../support/agent.ts';
import { orchProject, STOPS } from '../support/orch.ts';
import { lacks } from '../support/programs.ts';
import { prepareTrial, serve } from './trial.ts';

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

  test('hands an ordinary failure to the coder, though a tool was refused a call home beside it', async () => {
    const elsewhere = await serve('127.0.0.3');
    const check = `curl -fs ${elsewhere.url}; grep -q fixed login.js || { echo 'login.js:1:1: error: wrong'; exit 1; }`;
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
    const [service, elsewhere] = await Promise.all(['127.0.0.1', '127.0.0.3'].map(serve));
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
