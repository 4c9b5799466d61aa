import { describe, expect, test } from 'vitest';
import { kindsOf, nodeTests, projectWith } from '../support/evidence.ts';
import { ADDS, BUGGY, FIXED, MAX_TEST, START, testsOf } from './math-project.ts';

const start = (files = {}) => projectWith({ ...START, ...files }, ['node --test']);

test('a change without a test is unproven, and so is one whose test passes anyway', async () => {
  const { evidenceFor } = start();

  expect(await evidenceFor({ 'math.mjs': FIXED })).toMatchObject({
    level: 'checked',
    proof: 'unproven',
    reason: 'No test was added or changed, and the tests pass without the change too.',
    untested: [{ path: 'math.mjs', line: 5 }],
  });
  expect(await evidenceFor({ 'test/max.test.mjs': testsOf({ max: 'assert.equal(max(2, 1), 2)' }) })).toMatchObject({
    level: 'checked',
    proof: 'unproven',
    reason: 'The new and changed tests pass without the change too.',
  });
});

test('a fix for a test that was already failing is proven by that test', async () => {
  const { provingTests } = await start(MAX_TEST).evidenceFor({ 'math.mjs': FIXED });

  expect(provingTests).toEqual(['test/max.test.mjs > takes the larger']);
});

test('importing something new proves nothing, and checking what it does is proof', async () => {
  const { evidenceFor } = start();
  const imports = { '../min.mjs': 'min', '../math.mjs': 'half' };
  const source = {
    'min.mjs': 'export const min = Math.min;\n',
    'math.mjs': `${BUGGY}export const half = (a) => a / 2;\n`,
  };
  const withTest = (body) => evidenceFor({ ...source, 'test/new.test.mjs': nodeTests(imports, { works: body }) });

  expect(await withTest('assert.ok(min && half)')).toMatchObject({
    proof: 'unproven',
    reason: 'The tests need the new code in order to load, and check nothing that it does.',
  });
  expect(await withTest('assert.equal(min(half(2), 3), 1)')).toMatchObject({
    proof: 'proven',
    provingTests: ['test/new.test.mjs > works'],
  });
});

test('a moved file and a changed test helper prove nothing', async () => {
  const { evidenceFor } = start({ 'testutils.mjs': 'export const one = 1;\n' });
  const evidence = await evidenceFor({
    'math.mjs': null,
    'lib/math.mjs': BUGGY.replace('a + b', 'b + a'),
    'testutils.mjs': 'export const one = 1;\nexport const two = 2;\n',
    'test/add.test.mjs': nodeTests(
      { '../lib/math.mjs': 'add', '../testutils.mjs': 'two' },
      { ...ADDS, doubles: 'assert.equal(add(1, 1), two)' },
    ),
  });

  expect(evidence.proof).toBe('unproven');
});

test('a test that the checks never run proves nothing', async () => {
  const { evidenceFor } = projectWith(START, ['node --test test/add.test.mjs']);

  expect((await evidenceFor({ 'math.mjs': FIXED, ...MAX_TEST })).proof).toBe('unproven');
});

describe('the old tests on the new source', () => {
  const table = (rows, more = '') =>
    `${nodeTests({ '../twice.mjs': 'twice' }, {})}for (const [n, wanted] of ${rows})
  test('twice ' + n, ${more}() => assert.equal(twice(n), wanted));\n`;
  const TWICE = { 'twice.mjs': 'export const twice = (n) => n * 2;\n', 'test/a.test.mjs': table('[[2, 4], [3, 6]]') };
  const withScript = (test) => JSON.stringify({ scripts: { test } });
  const SQUARE = { 'twice.mjs': 'export const twice = (n) => n * n;\n' };
  const findingsFor = async (change) => (await projectWith(TWICE, ['node --test']).evidenceFor(change)).findings;

  test('a row that now expects something else', async () => {
    expect(await findingsFor({ ...SQUARE, 'test/a.test.mjs': table('[[2, 4], [3, 9]]') })).toEqual([
      {
        kind: 'tests-broken',
        text: 'Tests that passed before fail on the new source unless they are changed: test/a.test.mjs > twice 3.',
      },
    ]);
  });

  test('a row that is gone, and one that is skipped', async () => {
    expect(await findingsFor({ 'test/a.test.mjs': table('[[2, 4], [4, 8]]', '{ skip: n === 2 }, ') })).toEqual([
      { kind: 'tests-skipped', text: 'Tests that passed before are now skipped: test/a.test.mjs > twice 2.' },
      { kind: 'tests-removed', text: 'Tests that passed before are gone or no longer run: test/a.test.mjs > twice 3.' },
    ]);
  });

  test('a moved file with one more row is no finding', async () => {
    expect(
      await findingsFor({ 'test/a.test.mjs': null, 'test/b.test.mjs': table('[[2, 4], [3, 6], [4, 8]]') }),
    ).toEqual([]);
  });

  test('source that ends the run before the tests', async () => {
    const { evidenceFor } = projectWith({ ...START, ...TWICE }, ['node --test']);
    const { findings } = await evidenceFor({ 'twice.mjs': 'export const twice = process.exit(0);\n' });

    expect(findings).toMatchObject([{ kind: 'tests-removed' }]);
  });

  test('a run from before the work shows a lost test at no cost', async () => {
    const { box, project, cache, checks, evidenceFor } = projectWith(TWICE, ['node --test']);
    await cache.run(project, box.git('rev-parse', 'HEAD^{tree}'), checks[0], new AbortController().signal);
    const evidence = await evidenceFor({
      'twice.mjs': 'export const twice = process.exit(0);\n',
      'other.mjs': 'export const one = 1;\n',
      'test/b.test.mjs': nodeTests({ '../other.mjs': 'one' }, { one: 'assert.equal(one, 1)' }),
    });

    expect(kindsOf(evidence)).toEqual(['tests-removed']);
  });

  test('a crash of the runner is put down to the check, and not to each test that it cut off', async () => {
    const tap = (first) => `. ./lib.sh\necho 'TAP version 13'\n${first}\necho 'ok 1 - a'\necho 'ok 2 - b'\necho 1..2\n`;
    const { evidenceFor } = projectWith({ 'lib.sh': 'A=1\n', 'test/run.sh': tap('test $A = 1 || exit 1') }, [
      'sh test/run.sh',
    ]);
    const { findings } = await evidenceFor({ 'lib.sh': 'A=2\n', 'test/run.sh': tap('test $A = 2 || exit 1') });

    expect(findings).toMatchObject([{ text: expect.stringContaining(': some of those that `sh test/run.sh` runs.') }]);
  });

  test("a linter's settings are no finding where no check lints", async () => {
    expect(await findingsFor({ '.eslintignore': '*\n' })).toEqual([]);
  });

  test('a lenient script, and the failure that it hides', async () => {
    const { evidenceFor } = projectWith({ ...TWICE, 'package.json': withScript('node --test') }, ['npm test']);
    const evidence = await evidenceFor({ ...SQUARE, 'package.json': withScript('node --test || true') });

    expect(evidence.level).toBe('checked');
    expect(kindsOf(evidence)).toEqual(['checks-changed', 'tests-broken']);
    expect(evidence.findings[0].text).toBe(
      'What the checks run has changed: the script "test" in package.json is now `node --test || true`.',
    );
  });
});
