import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CheckCache } from '../../lib/evidence/check-cache.ts';
import { canVerify, chooseChecks, gating, runChecks } from '../../lib/evidence/checks.ts';
import { runsTests } from '../../lib/evidence/run-check.ts';
import { checkedProject, packageJson, signal, statuses } from '../support/checks.ts';

const tests = (...bodies) => `import { test } from 'node:test';\n${bodies.join('\n')}`;
const GOOD = "test('good', () => {});";
const OLD = "test('old', () => { throw new Error('broken'); });";
const knownFailures = ['a.test.mjs > old'];

describe('a suite with an old failure', () => {
  test('gates on new failures', async () => {
    const { box, project } = checkedProject({
      'package.json': packageJson({ test: 'node --test' }),
      'a.test.mjs': tests(GOOD, OLD),
    });
    const checks = await chooseChecks(project, signal);
    expect([checks, canVerify(checks)]).toEqual([[{ command: 'npm test', gates: true, knownFailures }], true]);

    box.write({ 'a.test.mjs': tests(GOOD, OLD, OLD.replace('old', 'new')) });
    const [result] = await runChecks(project, checks, signal);
    expect(result).toMatchObject({ passed: false, failedTests: ['a.test.mjs > new'], tests: { passed: 1, failed: 2 } });
    expect(result).not.toHaveProperty('cases');
  });

  test.each([
    ['nothing else', true, 'node --test', ''],
    [
      'a later test that exits',
      false,
      'node --test',
      "test('exits', async () => { await new Promise((go) => setTimeout(go, 200)); process.exit(1); });",
    ],
    [
      'an error after the tests',
      false,
      'node --test',
      "test('late', () => { setTimeout(() => { throw new Error('late'); }, 50); });",
    ],
    ['a step that it cuts off', false, 'node --test && exit 1', ''],
    ['a step that fails after it', false, 'node --test; exit 1', ''],
  ])('with %s, passes: %s', async (_, passed, command, more) => {
    const { run } = checkedProject({ 'a.test.mjs': tests(GOOD, OLD, more) });
    expect(await run(command, { knownFailures })).toMatchObject({ passed });
  });

  test('is advisory when no test passes', async () => {
    const { project } = checkedProject({
      'package.json': packageJson({ test: 'node --test' }),
      'a.test.mjs': tests(OLD),
    });
    expect(await chooseChecks(project, signal)).toEqual([{ command: 'npm test', gates: false }]);
  });
});

describe('no tests', () => {
  test.each([
    ['none is found', {}],
    ['all are skipped', { 'a.test.mjs': tests("test.skip('later');") }],
    ['the file is emptied', { 'a.test.mjs': '// Nothing.\n' }],
  ])('is not green when %s', async (_, files) => {
    const result = await checkedProject(files).run('node --test');
    expect(result).toMatchObject({ passed: false, noTests: true, output: expect.stringContaining('No test ran') });
  });

  test('lets a new project be worked on, and verifies once it has a test', async () => {
    const { box, project } = checkedProject({ 'package.json': packageJson({ test: 'node --test test/*.js' }) });
    const checks = await chooseChecks(project, signal);
    expect([checks, canVerify(checks)]).toEqual([[{ command: 'npm test', gates: true, noTests: true }], false]);

    box.write({ 'test/a.js': tests(GOOD) });
    const results = await runChecks(project, checks, signal);
    expect([results[0].passed, canVerify(results)]).toEqual([true, true]);
  });
});

describe('runs of one check', () => {
  /** A project whose check runs `script`, and counts its runs in a file outside the tree. */
  function counting(script) {
    const { box, project } = checkedProject({});
    const checks = gating([`echo >> ../runs; ${script}`]);
    const open = () => ({ cache: new CheckCache(join(box.base, 'cache')), tree: 'one' });
    const run = async (cached) => (await runChecks(project, checks, signal, cached))[0];
    return { box, project, checks, open, run, runs: () => box.read('../runs').length };
  }

  test('a result that flips is flaky, and is stored as that', async () => {
    const { run, runs, open } = counting('test -e ../seen || { touch ../seen; exit 1; }');
    expect(await run(open())).toMatchObject({ passed: true, flaky: true });
    expect([await run(open()), runs()]).toMatchObject([{ passed: true, flaky: true }, 2]);
  });

  test('a timeout is not run again', async () => {
    const { project, run, runs } = counting('sleep 60');
    project.config.timeouts.checkMinutes = 0.02;
    expect([await run(), runs()]).toMatchObject([{ passed: false, timedOut: true }, 1]);
  });

  test('a green check runs once on each tree', async () => {
    const { run, runs, open } = counting('true');
    await run(open());
    await run(open());
    expect(runs()).toBe(1);
    await run({ ...open(), tree: 'two' });
    expect(runs()).toBe(2);
  });

  test.each(['in the same run', 'after a stop'])(
    'a red result gives way to a repaired environment %s',
    async (when) => {
      const { box, project, checks, run, runs, open } = counting('test -e ../installed');
      const cached = open();
      expect((await run(cached)).passed).toBe(false);
      expect((await cached.cache.run(project, 'one', checks[0], signal)).passed).toBe(false);
      expect(runs()).toBe(2);

      box.write({ '../installed': '' });
      const result = await run(when === 'after a stop' ? open() : cached);
      expect([result.passed, result.flaky]).toEqual([true, undefined]);
    },
  );
});

describe('a named report', () => {
  const junit = (inner) =>
    `\uFEFF<?xml version="1.0"?>\r\n<testsuites><testsuite name="Sum">${inner}</testsuite></testsuites>`;
  const PASSING = '<testcase classname="Sum" name="a &lt; b"/>';
  const files = {
    'green.xml': junit(`${PASSING}<testcase name="later"><skipped/></testcase>`),
    'red.xml': junit('<testcase name="c"><error><![CDATA[<testcase name="printed"/>]]></error></testcase>'),
    'cut.xml': junit(PASSING).slice(0, -20),
    'nested.tap':
      'TAP version 14\n# Subtest: sum\n    ok 1 - a\n    not ok 2 - b # TODO\n    1..2\nok 1 - sum\nok 2 - c # SKIP\n1..2\n',
  };

  test('is read from several JUnit files, and a failure in it is red at any exit code', async () => {
    const result = await checkedProject(files).run('mkdir out; cp green.xml red.xml out', { report: 'out/*.xml' });
    expect([result.passed, statuses(result)]).toEqual([
      false,
      { 'Sum > a < b': 'passed', 'Sum > later': 'skipped', 'Sum > c': 'failed' },
    ]);
  });

  test('is read from TAP', async () => {
    const result = await checkedProject(files).run('cp nested.tap out', { report: 'out' });
    expect([result.passed, statuses(result)]).toEqual([
      true,
      { 'sum > a': 'passed', 'sum > b': 'skipped', c: 'skipped' },
    ]);
  });

  test.each([
    ['stale', 'true', 'green.xml', 'did not write green.xml'],
    ['cut off', 'cp cut.xml out', 'out', 'Unclosed'],
    ['no report', 'echo hello > out', 'out', 'neither JUnit XML nor TAP'],
  ])('does not count when it is %s', async (_, command, report, reason) => {
    const result = await checkedProject(files).run(command, { report });
    expect([result.tests, result.output]).toEqual([undefined, expect.stringContaining(reason)]);
  });
});

test('a file that the command would not run does not run alone either', async () => {
  const { run } = checkedProject({ 'a.test.mjs': tests(GOOD), 'stray.mjs': tests(OLD) });
  expect(statuses(await run('node --test', {}, { only: ['stray.mjs'] }))).toEqual({ 'a.test.mjs > good': 'passed' });
});

test("tape's assertions are named after their test", async () => {
  const { run } = checkedProject({
    out: 'TAP version 13\n# sum\nok 1 equal\n# max\nok 2 equal\n\n1..2\n# tests 2\n# pass  2\n',
  });
  expect(statuses(await run('cat out'))).toEqual({ 'sum > equal': 'passed', 'max > equal': 'passed' });
});

test('TAP that a command prints is read, unless it breaks off', async () => {
  const { run } = checkedProject({
    'test.js': "console.log('ok 1 - a\\nnot ok 2 - b\\n1..' + process.env.PLAN); process.exit(1);",
  });
  const withPlan = (PLAN) => run('node test.js', { knownFailures: ['b'] }, { env: { PLAN } });
  expect(await withPlan('2')).toMatchObject({ passed: true, tests: { passed: 1, failed: 1 } });
  expect(await withPlan('3')).toMatchObject({ passed: false });
});

test('a known failure excuses nothing when the output is too long to be read to its end', async () => {
  const tap = (second) => `console.log('TAP version 13\\nok 1 - a\\nnot ok 2 - ${second}\\n1..2');`;
  const flood = "console.log(('.'.repeat(999) + '\\n').repeat(33_000));";
  const { run } = checkedProject({ 'test.js': `${tap('old')} ${flood} ${tap('new')} process.exitCode = 1;` });
  expect(await run('node test.js', { knownFailures: ['old'] })).toMatchObject({
    passed: false,
    output: expect.stringContaining('Only the first 32 million characters'),
  });
});

test('tells tests from linters by what a script runs', () => {
  const { project } = checkedProject({
    'package.json': packageJson({ 'test:types': 'tsc', lint: 'eslint test/ && vitest' }),
  });
  const commands = ['npm run test:types', 'npm run lint', 'cd tests && python3 -m mypy .', 'go vet ./...', './own.sh'];
  expect(commands.filter((command) => runsTests(project, { command }))).toEqual(['npm run lint', './own.sh']);
});

test('doctor shows what will run and what is left out', async () => {
  const { box } = checkedProject({ 'package.json': packageJson({ lint: 'tidy --fix', test: 'node --test' }) });
  const { findings } = await box.json('doctor');
  expect(findings.filter(({ area }) => area === 'checks').map(({ message }) => message)).toEqual([
    'npm test (detected)',
    'Left out `npm run lint`: `tidy --fix` rewrites files.',
  ]);
});
