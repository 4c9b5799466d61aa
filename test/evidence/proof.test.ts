import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kindsOf, projectWith } from '../support/evidence.ts';
import { ADDS, BUGGY, FIXED, MAX_TEST, START, testsOf } from './math-project.ts';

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

test('a fix is proven by a known failure that it mends, beside one that goes on failing', async () => {
  const { checks, evidenceFor } = start({ ...MAX_TEST, 'test/old.test.mjs': testsOf({ broken: 'assert.fail()' }) });
  checks[0].knownFailures = ['test/max.test.mjs > takes the larger', 'test/old.test.mjs > broken'];

  expect(await evidenceFor({ 'math.mjs': FIXED.replace('a + b', 'b + a') })).toMatchObject({
    level: 'proven',
    provingTests: ['test/max.test.mjs > takes the larger'],
    findings: [],
    untested: [{ path: 'math.mjs', line: 2 }],
  });
});

test('exit codes are enough where a runner reports nothing else', async () => {
  const script = (...lines) => ({ 'test/run.sh': ['set -e', '. ./lib.sh', ...lines, ''].join('\n') });
  const { evidenceFor } = projectWith({ 'lib.sh': 'A=1\nB=1\n', ...script('[ $A = 1 ]') }, ['sh test/run.sh']);

  expect(await evidenceFor({ 'lib.sh': 'A=1\nB=2\n', ...script('[ $A = 1 ]', '[ $B = 2 ]') })).toMatchObject({
    level: 'proven',
    provingTests: ['test/run.sh'],
    findings: [],
  });
  expect(kindsOf(await evidenceFor({ 'lib.sh': 'A=2\nB=2\n', ...script('[ $B = 2 ]') }))).toEqual([
    'tests-broken',
    'assertions-changed',
  ]);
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
