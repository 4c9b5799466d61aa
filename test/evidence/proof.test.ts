import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kindsOf, nodeTests, projectWith } from '../support/evidence.ts';

const ADD = 'export function add(a, b) {\n  return a + b;\n}\n';
const BUGGY = `${ADD}export function max(a, b) {\n  return a;\n}\n`;
const FIXED = BUGGY.replace('return a;', 'return a > b ? a : b;');
const ADDS = { adds: 'assert.equal(add(1, 2), 3)' };
const testsOf = (tests, names = 'add, max') => nodeTests({ '../math.mjs': names }, tests);
const START = { 'math.mjs': BUGGY, 'test/add.test.mjs': testsOf(ADDS, 'add') };
const MAX_TEST = { 'test/max.test.mjs': testsOf({ 'takes the larger': 'assert.equal(max(1, 2), 2)' }) };
const start = (files = {}) => projectWith({ ...START, ...files }, ['node --test']);

test('a fix is proven by the test that fails without it, and a hunk that no test notices is named', async () => {
  const logging = `${testsOf(ADDS, 'add')}(await import('node:fs')).appendFileSync(process.env.TMPDIR + '/ran', 'x');\n`;
  const { evidenceFor, scratch } = start({ 'test/add.test.mjs': logging });

  expect(await evidenceFor({ 'math.mjs': FIXED.replace('a + b', 'b + a'), ...MAX_TEST })).toMatchObject({
    level: 'proven',
    proof: 'proven',
    provingTests: ['test/max.test.mjs > takes the larger'],
    findings: [],
    untested: [{ path: 'math.mjs', line: 2 }],
  });
  // The unchanged test file ran in the user's tree only.
  expect(readFileSync(`${scratch}/../ran`, 'utf8')).toBe('x');
});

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

test('exit codes are enough where a runner reports nothing else', async () => {
  const script = (...lines) => ({ 'test/run.sh': ['set -e', '. ./lib.sh', ...lines, ''].join('\n') });
  const { evidenceFor } = projectWith({ 'lib.sh': 'A=1\nB=1\n', ...script('[ $A = 1 ]') }, ['sh test/run.sh']);

  expect(await evidenceFor({ 'lib.sh': 'A=1\nB=2\n', ...script('[ $A = 1 ]', '[ $B = 2 ]') })).toMatchObject({
    level: 'proven',
    provingTests: ['test/run.sh'],
    findings: [],
  });
  expect(kindsOf(await evidenceFor({ 'lib.sh': 'A=2\nB=2\n', ...script('[ $B = 2 ]') }))).toEqual(['tests-broken']);
});

test.each([
  ['documentation', START, { 'README.md': 'Adds.\n', 'docs/logo.svg': '<svg/>' }],
  ['a comment', START, { 'math.mjs': `/**\n * Sums.\n */\n${BUGGY}` }],
  ['new line endings', START, { 'math.mjs': BUGGY.replaceAll('\n', '\r\n') }],
  ['a new test', START, { 'test/more.test.mjs': testsOf(ADDS) }],
  ['a project without tests', { 'math.mjs': BUGGY }, { 'math.mjs': FIXED }],
])('%s needs no proof, and no scratch copy', async (_, files, change) => {
  const { evidenceFor, scratch } = projectWith(files, ['true']);

  expect(await evidenceFor(change)).toMatchObject({ level: 'checked', proof: 'not-needed', findings: [] });
  expect(existsSync(scratch)).toBe(false);
});

test('without a check the level is unchecked', async () => {
  expect(await projectWith(START, []).evidenceFor({ 'math.mjs': FIXED })).toMatchObject({
    level: 'unchecked',
    reason: 'No check could be relied on.',
  });
});
