// The slash commands in the real opencode, started in a subfolder of a real project: minimist, with its own tests.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { npm } from '../support/install.ts';
import { opencodeSandbox, opencodeV1Sandbox, openV1Chat } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { task } from '../support/replies.ts';
import { openTerminal } from '../support/tui.ts';

const FOLDER = 'example';
const HELPER_TEST = `var test = require('tape');
test('positionals', function (t) {
  t.deepEqual(require('../positionals')(['-x', '1', 'a']), ['a']);
  t.end();
});
`;
const helper = (body) => `module.exports = function (args) { return ${body}; };\n`;

/** The first attempt fails its own test. Paths are relative, so they show where the agent works. */
const SCRIPT = {
  task: task({ title: 'Positionals', requirements: ['A helper returns the positional arguments'] }),
  implement: { write: { 'positionals.js': helper('args'), 'test/positionals.js': HELPER_TEST } },
  fix: { write: { 'positionals.js': helper("require('./')(args)._") } },
};

async function checkOutMinimist(box) {
  // Beside the repository, where its tests find tape.
  writeFileSync(join(box.base, 'package.json'), '{}');
  await npm(box.base, 'install', '--no-audit', '--prefer-offline', '--ignore-scripts', 'minimist@1.2.8', 'tape@5.9.0');
  cpSync(join(box.base, 'node_modules/minimist'), box.root, { recursive: true });
  box.configure({ verify: ['../node_modules/.bin/tape "test/*.js"'] });
  await box.lemnos('init');
  box.commit('Import minimist');
}

function expectHelperAtRoot(box) {
  expect(box.read('positionals.js')).toBe(SCRIPT.fix.write['positionals.js']);
  expect(box.git('status', '--porcelain', '--ignored', FOLDER)).toBe('');
}

describe('from a subfolder of minimist', () => {
  test.skipIf(lacks('tmux'))('the five commands run in the TUI of opencode v2', async () => {
    const { box, model } = await opencodeSandbox({}, SCRIPT);
    await checkOutMinimist(box);
    const tui = openTerminal(box, `cd ${FOLDER} && opencode --standalone`);
    await tui.shows('Build · standard');

    for (const [line, answer] of [
      ['/auto_task add a helper', /Next +\/auto_plan 0010/],
      ['/auto_plan ../.task/0010-positionals.md', /Next +\/orch 0010/],
      ['/orch .task/0010-positionals.md', /passed its checks and review.*implement 1, fix 1, review-code 1/s],
      ['/auto_feature subcommands', /Next +\/feature_decompose 100/],
      ['/feature_decompose 100', /Next +\/auto_plan 100_1_10/],
    ]) {
      await tui.enter(line);
      await tui.shows(answer);
    }

    expectHelperAtRoot(box);
    const { runs } = await box.json('status');
    expect(runs.map(({ status }) => status)).toEqual(Array(5).fill('passed'));
    // Every answer of the model, at $0.0045 each, is in some run's cost.
    expect(runs.reduce((sum, { costUsd }) => sum + costUsd, 0)).toBeCloseTo(model.requests.length * 0.0045, 6);
  });

  test('a task is written, planned and built in opencode v1', async () => {
    const { box } = await opencodeV1Sandbox({}, SCRIPT);
    await checkOutMinimist(box);
    const { type } = await openV1Chat(box, { folder: FOLDER });

    expect(await type('/auto_task add a helper')).toContain('.task/0010-positionals.md');
    expect(await type('/auto_plan ../.task/0010-positionals.md')).toContain('The plan passed');
    expect(await type('/orch 10')).toMatch(/passed its checks and review.*implement 1, fix 1, review-code 1/s);

    expectHelperAtRoot(box);
  });
});
