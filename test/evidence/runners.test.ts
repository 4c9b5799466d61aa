import { describe, expect, test } from 'vitest';
import { checkedProject, packageJson, SUITE, statuses, suite } from '../support/checks.ts';
import { lacks } from '../support/programs.ts';

const suiteFor = (runner) => suite(`import { describe, it } from '${runner}';`);

describe.each([
  ['node:test', 'node --test'],
  ['vitest', 'vitest run --maxWorkers=1'],
])('%s', (runner, script) => {
  const files = {
    'package.json': packageJson({ test: script }),
    'test/a.test.js': suiteFor(runner),
    'test/b.test.js': "import './missing.js';",
  };

  test('gives results per test through a package script, and leaves no file', async () => {
    const { box, run } = checkedProject(files, { packages: true });
    const result = await run('npm test');
    expect(statuses(result)).toEqual({ ...SUITE, 'test/b.test.js': 'not loaded' });
    expect(result).toMatchObject({ passed: false, tests: { passed: 2, failed: 2, skipped: 1 } });
    expect(result.output).toContain('missing.js');
    expect(box.git('status', '--porcelain')).toBe('');
  });

  test('runs one file alone, and passes over its known failure', async () => {
    const { run } = checkedProject(files, { packages: true });
    const knownFailures = ['test/a.test.js > sum > adds (#2)'];
    const result = await run('npm test', { knownFailures }, { only: ['test/a.test.js'] });
    expect([result.passed, statuses(result)]).toEqual([true, SUITE]);
  });
});

test.each(['--test-reporter=dot', '--test-reporter dot --test-reporter-destination stdout'])(
  "node:test keeps the user's own reporter: %s",
  async (options) => {
    const { run } = checkedProject({ 'package.json': packageJson({}), 'test/a.test.js': suiteFor('node:test') });
    const result = await run(`node --test ${options} test/*.js`);
    expect([statuses(result), result.output]).toEqual([SUITE, expect.stringMatching(/^\.X/)]);
  },
);

describe.skipIf(lacks('pytest'))('pytest', () => {
  const files = {
    'tests/test_a.py': `import pytest
class TestSum:
    @pytest.mark.parametrize("row", [1, 2])
    def test_adds(self, row): assert row == 1
@pytest.mark.skip
def test_later(): pass
`,
    'tests/test_b.py': 'import missing\n',
  };
  const knownFailures = ['tests/test_a.py > TestSum > test_adds[2]', 'tests/test_b.py'];

  test('runs one file alone, though the command names a folder, and tells rows apart', async () => {
    const { box, run } = checkedProject(files);
    const result = await run('pytest tests', { knownFailures }, { only: ['tests/test_a.py'] });
    expect(statuses(result)).toEqual({
      'tests/test_a.py > TestSum > test_adds[1]': 'passed',
      'tests/test_a.py > TestSum > test_adds[2]': 'failed',
      'tests/test_a.py > test_later': 'skipped',
    });
    expect([result.passed, box.git('status', '--porcelain')]).toEqual([true, '']);
  });

  test('is red when a known failure keeps other tests from running', async () => {
    const { run } = checkedProject(files);
    const result = await run('pytest', { knownFailures });
    expect([result.passed, statuses(result)]).toEqual([false, { 'tests/test_b.py': 'not loaded' }]);
    expect(await run('pytest -x tests/test_a.py', { knownFailures })).toMatchObject({ passed: false });
  });
});

test.skipIf(lacks('python3')).each([
  ['', ['test_sum.Sum.test_c']],
  ['-f', undefined],
  ['--failfast', undefined],
])('a known failure does not hide a later one from unittest %s', async (option, failedTests) => {
  const { run } = checkedProject({
    'test_sum.py': `import unittest
class Sum(unittest.TestCase):
    def test_a(self): pass
    def test_b(self): self.fail()
    def test_c(self): self.fail()
`,
  });
  const result = await run(`python3 -m unittest -v ${option}`, { knownFailures: ['test_sum.Sum.test_b'] });
  expect([result.passed, result.failedTests]).toEqual([false, failedTests]);
});

test.each([
  ['node --test | cat', false],
  ['node --test; echo done', false],
  ['echo start; node --test || true', true],
])('with a failing test, whether `%s` is green is %s', async (script, passed) => {
  const { run } = checkedProject({
    'package.json': packageJson({ test: script }),
    'test/a.test.js': suiteFor('node:test'),
  });
  const result = await run('npm test');
  expect([result.passed, result.output.includes('though it exited with 0')]).toEqual([passed, !passed]);
  expect((await run('npm test', { knownFailures: result.failedTests })).passed).toBe(true);
});
