import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { Config } from '../../../lib/base/config-schema.ts';
import { packageRoot } from '../../../lib/base/package.ts';
import { openProject } from '../../../lib/base/project.ts';
import { failureOf, resultOf } from '../../../lib/fleet/transport/ending.ts';
import { isSentToWorkers, readFiles } from '../../../lib/fleet/transport/files.ts';
import { findSecrets, masking } from '../../../lib/fleet/transport/secrets.ts';
import { applySharedSettings, sharedSettingsOf } from '../../../lib/fleet/transport/shared-settings.ts';
import { Stopped } from '../../../lib/runs/stop.ts';
import { landed } from '../../support/fleet.ts';
import { sandbox } from '../../support/index.ts';
import { fleetProject } from '../fixture.ts';

// This address is never used: each command here is refused before it connects.
const ADDRESS = 'temporal.invalid:7233';

test('without the SDK the fleet works, and --temporal says what to install', async () => {
  const { box } = await fleetProject([{}]);
  const installed = join(box.base, 'lemnos');
  for (const part of ['package.json', 'dist', 'agents', 'commands', 'skills', 'templates'])
    cpSync(join(packageRoot, part), join(installed, part), { recursive: true });
  box.write({ '../lemnos/node_modules/.keep': '' });
  const addon = 'node_modules/fs-native-extensions';
  symlinkSync(join(packageRoot, addon), join(installed, addon));
  const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false };
  const lemnos = (...args: string[]) => execa('node', [join(installed, 'dist/lib/lemnos.cjs'), ...args], options);

  for (const command of [['fleet', 'run'], ['worker']]) {
    const { exitCode, stderr } = await lemnos(...command, '--temporal', ADDRESS);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('npm install @temporalio/activity')]);
  }
  const local = await lemnos('fleet', 'run');
  expect([local.exitCode, landed(box).length], local.stdout + local.stderr).toEqual([0, 1]);
});

test.each([
  [['--temporal', ADDRESS], 'Give --remote'],
  [['--temporal', ADDRESS, '--remote', '../elsewhere.git'], 'There is no git remote "../elsewhere.git"'],
  [['--remote', 'origin'], 'Add --temporal'],
])('code goes only to a remote that the user has set up and named: %s', async (flags, hint) => {
  const { box, agent } = await fleetProject([{}]);
  box.git('remote', 'add', 'origin', join(box.base, 'origin.git'));
  const { exitCode, stderr } = await box.lemnos('fleet', 'run', ...flags);
  expect([exitCode, stderr, agent.calls()]).toEqual([2, expect.stringContaining(hint), []]);
});

test('a worker takes its server from the config, and says so when it has none', async () => {
  const box = sandbox();
  expect((await box.lemnos('worker')).stderr).toContain('Give --temporal host:port, or fleet.temporal.address');
  box.configure({ fleet: { temporal: { address: ADDRESS } } });
  expect((await box.lemnos('worker')).stderr).toContain('There is no git remote "origin"');
});

test("a worker's failure keeps its kind and its advice", () => {
  const sent = (error) => () => resultOf(JSON.parse(JSON.stringify({ failure: failureOf(error) })));
  const error = new Stopped('budget', 'Used up.', { shellAdvice: 'Use `lemnos resume`.' });
  expect(sent(error)).toThrow(expect.objectContaining({ ...error }));
});

test('secrets from the copy list and the environment are masked, and ordinary words are not', () => {
  const box = sandbox({
    '.env':
      'export API_KEY="sk 12345"\nDB=postgres://me:pw-98765@db/x\nDB_PASSWORD=postgres\nHOST=db.example\nSORT_KEY=created_at\n',
  });
  const mask = masking(findSecrets(openProject(box.root), { GH_TOKEN: 'gh\\"0123456', EDITOR: 'my-editor-1' }));
  expect(
    mask({ said: ['sk 12345 pw-98765 gh\\"0123456', 'postgres db.example my-editor-1 created_at'], turn: 1 }),
  ).toEqual({
    said: ['[secret] [secret] [secret]', 'postgres db.example my-editor-1 created_at'],
    turn: 1,
  });
});

test('what is left of a secret after a cut is masked too', () => {
  const mask = masking(['0123456789abcdefghijklmn']);
  expect(mask('key 0123456789abcdefgh […] 56789abcdefghijklmn, 0123')).toBe('key [secret] […] [secret], 0123');
});

test('documents and instructions travel; the copy list and other settings do not', () => {
  const staying = ['opencode.json', '.lemnos/config.json', '.opencode/plugins/a.js', '.task/keys/a.md', 'docs/.env'];
  const going = ['.task/1.md', 'AGENTS.md', '.lemnos/templates/fix.md', 'docs/api.yaml'];
  const box = sandbox(Object.fromEntries([...staying, ...going].map((path) => [path, 'text'])));
  const files = readFiles(box.root, ['.task', 'docs', '.gone', ...staying, ...going].filter(isSentToWorkers), [
    './.task/keys/',
    'docs/.env',
  ]);
  expect(Object.keys(files).sort()).toEqual(going.sort());
  expect(isSentToWorkers('../../opencode.jsonc')).toBe(false);
});

test("a worker keeps its own engine, and takes the coordinator's pass mark", () => {
  const engine = (program: string) => ({ type: 'command', command: [program] });
  const rules = sharedSettingsOf(
    Config.parse({ engine: engine('theirs'), review: { threshold: 99 }, tiers: { low: 'a/1', high: 'a/2' } }),
  );
  const own = Config.parse({
    engine: engine('ours'),
    review: { threshold: 1 },
    tiers: { high: 'b/2' },
    fleet: { copy: ['key'] },
  });
  expect(JSON.stringify(rules)).not.toContain('theirs');
  expect(applySharedSettings(own, rules)).toMatchObject({
    engine: engine('ours'),
    review: { threshold: 99 },
    tiers: { low: 'a/1', high: 'b/2' },
    fleet: { copy: ['.env', '.env.local', 'key'] },
  });
});
