import { symlinkSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { canVerify, chooseChecks } from '../../lib/evidence/checks.ts';
import { detectSetup } from '../../lib/repo/detect-setup.ts';
import { checkedProject, packageJson, SUITE, signal, statuses, suite } from '../support/checks.ts';
import { npm } from '../support/install.ts';
import { lacks } from '../support/programs.ts';

// Tests have a HOME of their own, in which rustup would find no toolchain, and go would compile its library anew.
process.env.GOCACHE ??= join(tmpdir(), 'lemnos-go-cache');
process.env.RUSTUP_HOME ??= join(userInfo().homedir, '.rustup');

/** A project, its last detected check as the baseline chose it, and a way to run that after a change. */
async function baseline(files, options = {}) {
  const { box, project, run } = checkedProject(files, options);
  const check = (await chooseChecks(project, signal)).at(-1);
  const after = (changes, only) => {
    box.write(changes);
    return run(check.command, check, { only });
  };
  return { box, check, after };
}

describe.skipIf(lacks('cargo'))('cargo', () => {
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const lib =
    '/// ```\n/// assert!(true);\n/// ```\npub fn one() {}\n#[test] fn old() { panic!() }\n#[test] #[ignore] fn later() {}\n';

  test('gates a whole workspace on new failures, crashes and compile errors', async () => {
    const { check, after } = await baseline({
      'Cargo.toml': `${crate('top')}[workspace]\nmembers = ["member"]\n`,
      'src/lib.rs': lib,
      'member/Cargo.toml': crate('member'),
      'member/src/lib.rs': '#[test] fn good() {}',
    });
    expect(check).toMatchObject({ gates: true, knownFailures: ['top > src/lib.rs > old'] });

    const moved = await after({ 'src/lib.rs': `\n\n${lib}` });
    expect([moved.passed, statuses(moved)]).toEqual([
      true,
      {
        'member > src/lib.rs > good': 'passed',
        'top > src/lib.rs > old': 'failed',
        'top > src/lib.rs > later': 'skipped',
        'top > doc > src/lib.rs - one': 'passed',
      },
    ]);
    for (const code of ['#[test] fn good() { std::process::abort() }', 'fn broken('])
      expect(await after({ 'member/src/lib.rs': code })).toMatchObject({ passed: false });
  });
});

describe.skipIf(lacks('cmake', 'ctest'))('ctest', () => {
  const lists = (...lines) => ({
    'CMakeLists.txt': ['cmake_minimum_required(VERSION 3.20)', 'project(p NONE)', ...lines].join('\n'),
  });
  const TESTS = ['enable_testing()', 'add_test(NAME "good one" COMMAND true)', 'add_test(NAME old COMMAND false)'];

  test('gates on new failures, and leaves no file', async () => {
    const { box, check, after } = await baseline(lists(...TESTS));
    expect([check.knownFailures, box.git('status', '--porcelain')]).toEqual([['old'], '']);
    const disabled = await after(
      lists(...TESTS, 'add_test(NAME off COMMAND true)', 'set_tests_properties(off PROPERTIES DISABLED ON)'),
    );
    expect([disabled.passed, statuses(disabled)]).toEqual([
      true,
      { 'good one': 'passed', old: 'failed', off: 'skipped' },
    ]);
    expect(await after(lists(...TESTS, 'add_test(NAME new COMMAND missing)'))).toMatchObject({
      passed: false,
      failedTests: ['new'],
    });
  });

  test.each([[[]], [['enable_testing()']]])(
    'verifies nothing without tests, and still gates the build: %j',
    async (lines) => {
      const { check, after } = await baseline(lists(...lines));
      expect([check.gates, canVerify([check])]).toEqual([true, false]);
      expect(await after(lists('broken('))).toMatchObject({ passed: false });
    },
  );
});

describe.skipIf(lacks('go'))('go', () => {
  const tests = (body) => `package a\nimport "testing"\n${body}`;
  const ROWS =
    'func TestRows(t *testing.T) { for _, row := range []string{"x", "y"} { t.Run(row, func(t *testing.T) { if row == "y" { t.Error("wrong row") } }) } }';

  test('tells rows apart, runs one package alone, and shows text', async () => {
    const { after } = await baseline({
      'go.mod': 'module m\ngo 1.18',
      'a/a_test.go': tests(ROWS),
      'b/b_test.go': tests('func TestB(t *testing.T) {}'),
    });
    const alone = await after({}, ['a/a_test.go']);
    expect([alone.passed, statuses(alone)]).toEqual([
      true,
      { 'm/a > TestRows': 'failed', 'm/a > TestRows/x': 'passed', 'm/a > TestRows/y': 'failed' },
    ]);
    expect(alone.output).toMatch(/^ +a_test.go:3: wrong row$/m);
    expect(await after({ 'b/b_test.go': tests('func broken(') })).toMatchObject({ passed: false });
  });
});

describe.each([
  ['jest', 29, 'NODE_OPTIONS="$NODE_OPTIONS --experimental-vm-modules" jest'],
  ['mocha', 11, 'mocha --reporter dot'],
])('%s %i', (runner, version, script) => {
  test('gives results per test, runs one file alone, and knows when there are none', async () => {
    const { box, project, run } = checkedProject({ 'package.json': packageJson({ test: script }) });
    await npm(box.base, 'install', '--no-audit', '--prefer-offline', '--prefix', 'tools', `${runner}@${version}`);
    symlinkSync(join(box.base, 'tools/node_modules'), box.path('node_modules'));
    expect(await chooseChecks(project, signal)).toMatchObject([{ gates: true, noTests: true }]);

    box.write({ 'test/a.test.js': suite(''), 'test/b.test.js': "it('other', () => {});" });
    box.commit('Add tests');
    const knownFailures = ['test/a.test.js > sum > adds (#2)'];
    const all = await run('npm test', { knownFailures });
    expect([all.passed, statuses(all)]).toEqual([true, { ...SUITE, 'test/b.test.js > other': 'passed' }]);
    expect(statuses(await run('npm test', {}, { only: ['test/a.test.js'] }))).toEqual(SUITE);
    expect(box.git('status', '--porcelain')).toBe('');
  });
});

describe('vitest', () => {
  const file = (more) => `${suite("import { describe, it } from 'vitest';")}\n${more}`;

  test('is red for an error outside the tests, and still writes the report that its config asks for', async () => {
    const { box, check, after } = await baseline(
      {
        'package.json': packageJson({ test: 'vitest' }),
        'vitest.config.js':
          "export default { test: { reporters: ['default', ['junit', { outputFile: 'own.xml' }]] } };",
        'test/a.test.js': file(''),
      },
      { packages: true },
    );
    expect([check.gates, box.read('own.xml')]).toEqual([true, expect.stringContaining('<testcase')]);
    const stray =
      "it('stray', async () => { Promise.reject(new Error('x')); await new Promise((go) => setTimeout(go, 50)); });";
    expect(await after({ 'test/a.test.js': file(stray) })).toMatchObject({ passed: false, tests: { failed: 1 } });
  });

  test("leaves a reporter of the project's own in place", async () => {
    const config =
      "class Own { onTestRunEnd() { console.log('own'); } }\nexport default { test: { reporters: [new Own()] } };";
    const { run } = checkedProject(
      { 'package.json': packageJson({ test: 'vitest' }), 'vitest.config.js': config, 'a.test.js': file('') },
      { packages: true },
    );
    expect(await run('npm test')).toMatchObject({ passed: false, output: expect.stringMatching(/^own$/m) });
  });

  test('without tests, can be worked on', async () => {
    const { check, after } = await baseline({ 'package.json': packageJson({ test: 'vitest' }) }, { packages: true });
    expect(check).toMatchObject({ gates: true, noTests: true });
    expect(await after({ 'vitest.config.js': 'broken(' })).toMatchObject({ passed: false });
  });
});

describe.skipIf(lacks('python3', 'pytest'))('Python', () => {
  test('unittest gates on new failures, row by row', async () => {
    const tests = (rows) => `import unittest
class Sum(unittest.TestCase):
    def test_good(self):
        """Has a description."""
        print("noise")
    @unittest.skip("later")
    def test_later(self): pass
    def test_rows(self):
        for row in ${rows}:
            with self.subTest(row=row): self.assertEqual(row, 1)
`;
    const { after } = await baseline({ 'tests/unit/test_a.py': tests('[1, 2]') });
    expect(await after({})).toMatchObject({ passed: true, tests: { passed: 1, failed: 1, skipped: 1 } });
    expect(await after({ 'tests/unit/test_a.py': tests('[1, 2, 3]') })).toMatchObject({
      passed: false,
      failedTests: ['test_a.Sum.test_rows > (row=3)'],
    });
  });

  test('pytest in a subfolder, with a report of its own, can begin without tests', async () => {
    const { box, check, after } = await baseline({ 'backend/pytest.ini': '[pytest]\naddopts = -q --junitxml=own.xml' });
    expect(check).toMatchObject({ gates: true, noTests: true });
    const result = await after({ 'backend/tests/test_a.py': 'def test_a(): pass' });
    expect([statuses(result), box.read('backend/own.xml')]).toEqual([
      { 'backend/tests/test_a.py > test_a': 'passed' },
      expect.stringContaining('test_a'),
    ]);
  });

  test('a worktree gets the version file that git ignores', async () => {
    const files = {
      '.gitignore': '_version.py',
      'pyproject.toml': '[tool.hatch.build.hooks.vcs]\nversion-file = "shop/_version.py"',
      'shop/__init__.py': 'from ._version import version',
    };
    const original = checkedProject({ ...files, 'shop/_version.py': 'version = 1' }).box;
    const { box, run } = checkedProject(files);
    for (const { command } of detectSetup({ top: box.root, directory: box.root }, original.root)) await run(command);
    expect(await run('python3 -c "import shop"')).toMatchObject({ passed: true });
  });
});
