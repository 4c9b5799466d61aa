import { expect, test } from 'vitest';
import { landed } from '../support/fleet.ts';
import { fleetProject } from './fixture.ts';

const nodeTest = (body) => `require('node:test')('works', () => { ${body} });\n`;
const NEEDS_VERSION = nodeTest("require('../_version.js')");

/** A project with detected checks, whose `_version.js` is generated and ignored. */
function generatedVersion(files) {
  const scripts = { lint: 'true', test: 'node --test' };
  return fleetProject(
    [{}],
    {},
    {
      files: {
        'package.json': JSON.stringify({ scripts }),
        '.gitignore': '_version.js\n.aaa\n*.log\n',
        ...{ '_version.js': '', '.aaa': '', 'old.log': '' },
        ...files,
      },
      settings: { verify: undefined },
      fleet: { setup: '' },
    },
  );
}

test.each([
  ['a whole suite', { 'test/a.test.js': NEEDS_VERSION }],
  ['one test', { 'test/a.test.js': NEEDS_VERSION, 'test/b.test.js': nodeTest('') }],
])('%s that is red in a worktree alone is refused, with the file that it lacks', async (_, files) => {
  const { box, agent } = await generatedVersion(files);
  const { exitCode, stderr } = await box.lemnos('fleet', 'run');
  expect([exitCode, agent.calls()]).toEqual([2, []]);
  expect(stderr).toMatch(
    /green in your checkout, but red.*\n.*Cannot find module.*\n.*of yours: _version\.js, \.aaa\n.*fleet\.copy.*\n.*--allow-unverified/,
  );
});

test('a suite that is red for the user too holds no work back, and the summary says so', async () => {
  const { box } = await generatedVersion({ 'test/a.test.js': nodeTest("throw new Error('old fault')") });
  const { stdout } = await box.lemnos('fleet', 'run');
  expect([landed(box).length, stdout]).toEqual([1, expect.stringMatching(/was red before any work \(.*old fault/)]);
});

test('with --allow-unverified, the fleet starts on a red check, and lands the work that mends it', async () => {
  const { box } = await fleetProject([{}], {}, { settings: { verify: ['true', 'test -e loginT-001.js'] } });
  const { stdout } = await box.lemnos('fleet', 'run', '--allow-unverified');
  expect([landed(box).length, stdout]).toEqual([1, expect.stringContaining('Only work that makes it green can land')]);
});

test('"No ticket is ready" gives each reason, and a ticket that is moved to a stage is ready there', async () => {
  const { box } = await fleetProject([{}, { after: [1] }]);
  await box.lemnos('ticket', 'update', 'T-001', '--status', 'paused');
  const { id } = await box.json('ticket', 'create', '--title', 'By hand');
  for (const command of [['run'], ['run', '--dry-run'], ['status']]) {
    expect((await box.lemnos('fleet', ...command)).stdout).toMatch(
      /No ticket is ready.*T-002 is WAIT_UPSTREAM: depends on T-001.*T-001 is \w+: paused.*T-003 is \w+: no stage\. Give it one/s,
    );
  }
  await box.lemnos('ticket', 'update', id, '--stage', 'implementation');
  await box.lemnos('fleet', 'run');
  expect(landed(box)).toEqual([expect.stringContaining('By hand')]);
});
