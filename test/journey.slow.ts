// A new user's first feature: the installed package, in the real TUI, from /auto_feature to /fleet accept.
// `init` turns the sandbox on, so all of it is sandboxed.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { filesOn } from './support/fleet.ts';
import { installPackage } from './support/install.ts';
import { opencodeSandbox } from './support/opencode.ts';
import { lacks } from './support/programs.ts';
import { decomposition, proposedTask } from './support/replies.ts';
import { openTerminal } from './support/tui.ts';

const decompose = decomposition([
  proposedTask('Sign up'),
  proposedTask('Log in', { phase: 2, dependsOn: ['Sign up'] }),
  proposedTask('Log out', { phase: 2, dependsOn: ['Sign up'] }),
]);

const PROJECTS = {
  'a Node package in a monorepo, with uncommitted work': {
    folder: 'packages/shop',
    files: {
      '.gitignore': 'node_modules\n',
      'packages/shop/package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
      'packages/shop/notes.md': 'Committed.\n',
    },
    write: {
      '{ticket}.js': 'export default 2;\n',
      '{ticket}.test.js':
        "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport value from './{ticket}.js';\ntest('{ticket}', () => assert.equal(value, 2));\n",
    },
    prepare(box) {
      box.write({ 'packages/shop/notes.md': 'Mine.\n', 'staged.txt': 'Mine too.\n' });
      box.git('add', 'staged.txt');
    },
    level: 'proven',
    untouched: [' M packages/shop/notes.md', 'A  staged.txt'],
  },
  'a Python project with its own venv, and no git identity': {
    folder: '.',
    files: {
      '.gitignore': '.venv\n__pycache__\n',
      'src/shop/__init__.py': '',
      'tests/test_shop.py':
        'import unittest, shop, only_in_venv\nclass Shop(unittest.TestCase):\n  def test(self): self.assertIn(__file__.split("/tests/")[0], shop.__file__)\n',
    },
    write: { 'docs/{ticket}.md': 'How it works.\n' },
    prepare(box) {
      const run = (...command) =>
        execaSync(command[0], command.slice(1), { cwd: box.root, env: box.env, extendEnv: false });
      run('python3', '-m', 'venv', '--without-pip', '.venv');
      const packages = run('.venv/bin/python', '-c', 'import sysconfig; print(sysconfig.get_path("purelib"))').stdout;
      writeFileSync(join(packages, 'only_in_venv.py'), '');
      // As `pip install --editable .` does.
      writeFileSync(join(packages, 'shop.pth'), box.path('src'));
      rmSync(join(box.home, '.gitconfig'));
    },
    level: 'checked',
    untouched: [],
  },
  'a C++ project with plain CMake': {
    folder: '.',
    files: {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(shop CXX)
enable_testing()
file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
foreach(file \${tests})
  get_filename_component(name \${file} NAME_WE)
  add_executable(\${name} \${file})
  add_test(\${name} \${name})
endforeach()
`,
      'tests/shop_test.cpp': 'int main() {}\n',
    },
    write: {
      'src/{ticket}.hpp': 'inline int value() { return 2; }\n',
      'tests/{ticket}_test.cpp': '#include "../src/{ticket}.hpp"\nint main() { return value() != 2; }\n',
    },
    prepare() {},
    level: 'proven',
    untouched: [],
  },
};

describe.skipIf(lacks('tmux', 'python3', 'cmake', 'g++', 'bwrap', 'socat'))('a feature of three tasks', () => {
  test.each(Object.keys(PROJECTS))('is delivered in %s', async (name) => {
    const { folder, files, write, prepare, untouched, level } = PROJECTS[name];
    const { box } = await opencodeSandbox(files, { decompose, implement: { write } });
    prepare(box);
    const { lemnos } = await installPackage(box, 'npm pack', box.path(folder));
    await lemnos('init');
    expect((await lemnos('doctor')).stdout).not.toMatch(/^(?:warning|error)/m);

    const tui = openTerminal(box, `cd ${folder} && opencode --standalone`);
    await tui.shows('Build · standard');
    for (const [line, answer] of [
      ['/auto_feature accounts for customers', /Next +\/feature_decompose 100/],
      ['/feature_decompose 100', /Next +\/auto_plan 100_1_10/],
      ['/auto_plan 100_1_10', /Next +\/orch 100_1_10/],
      ['/to_tickets 100', /T-004 +created/],
      ['/fleet enable', 'The fleet is on'],
      ['/fleet run', /3 tickets landed.*Sandbox +yes.*Next +\/fleet accept/s],
      ['/fleet accept', /Merged/],
    ]) {
      await tui.enter(line);
      await tui.shows(answer, { timeout: 300_000 });
    }

    expect(filesOn(box, 'main').filter((file) => !(file in files))).toHaveLength(3 * Object.keys(write).length);
    expect(box.git('log', '--format=%(trailers:key=Lemnos-Verified,valueonly)').match(/yes/g)).toHaveLength(3);
    expect(box.git('log', '-1', '--format=%B', 'lemnos/integration')).toContain(`Lemnos-Evidence: ${level}`);
    expect(box.git('status', '--porcelain', '--untracked-files=no').split('\n').filter(Boolean)).toEqual(untouched);
  });
});
