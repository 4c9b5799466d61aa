import { expect, test } from 'vitest';
import { problemsOf, remarksOn } from '../../lib/evidence/browser/judge.ts';
import { describeScene, readPath, scenesOf } from '../../lib/evidence/browser/path.ts';
import { emptyVisit } from '../../lib/evidence/browser/protocol.ts';
import { readCoderReply } from '../../lib/workflows/orch/coder-reply.ts';
import { closing } from '../support/orch.ts';

test.each([
  ...['http://other.invalid/', '//other.invalid', '/\\other.invalid', '/\t/other.invalid', '@other.invalid'].map(
    (open) => [{ open }],
  ),
  ['file:///notes.txt'],
  ['javascript:alert(1)'],
  [{ evaluate: 'fetch("/")' }],
  [{ open: '/', click: 'Both' }],
  [{ fill: 'Email' }],
  [null],
])('a path with the step %j is refused whole, and the rest of the reply stands', (step) => {
  const reply = readCoderReply(closing({ status: 'no-change', summary: 'There.', browse: [{ open: '/' }, step] }));
  expect(reply).toMatchObject({ status: 'no-change', browseProblem: expect.stringMatching(/^Step 2 is /) });
  expect(reply.browse).toBeUndefined();
});

test('a path may be absent or one page, and has limits', () => {
  expect([undefined, null, []].map(readPath)).toEqual([{}, {}, {}]);
  expect(readPath('/a?b#c')).toEqual({ browse: [{ open: '/a?b#c' }] });
  expect(readPath([{ fill: 'Age', with: 7 }])).toEqual({ browse: [{ fill: 'Age', with: '7' }] });
  expect(readPath(Array(31).fill({ press: 'Tab' }))).toEqual({ browseProblem: 'It has over 30 steps.' });
  expect(readPath(Array(6).fill('/'))).toEqual({ browseProblem: 'It opens over 5 pages.' });
});

test('the configured pages come first, and none is opened only to be opened again', () => {
  const steps = [{ click: 'Menu' }, { open: '/b' }, { open: '/c' }, { press: 'Enter' }];
  expect(scenesOf(['/a', '/b'], steps).map(describeScene)).toEqual([
    'open /a',
    'open /a, click "Menu"',
    'open /b',
    'open /c, press "Enter"',
  ]);
});

const logging = (...texts) => ({
  ...emptyVisit(),
  faults: texts.map((text) => ({ kind: 'console', text, page: '/' })),
});

test.each([
  ['Failed at 10:01:02.345', 'Failed at 10:01:09.001', 0],
  ['Bad /app-3f9a01bc.js?t=17:12:5', 'Bad /app-77e0d2aa.js?t=18:40:9', 0],
  ['No user 0b9e1c52-7d1a-4c1e-9f00-aa11bb22cc33', 'No user 5f0c2d11-90ab-4e77-8123-0123456789ab', 0],
  ['Minified React error #418', 'Minified React error #423', 1],
  ['GET /photo1.png failed with status 404', 'GET /photo2.png failed with status 404', 1],
  ['GET /api failed with status 404', 'GET /api failed with status 500', 1],
])('after "%s", "%s" makes %i new errors', (old, now, count) => {
  expect(problemsOf(logging(old), logging(now), [])).toHaveLength(count);
});

test('ignored errors are none, and a flood is cut short', () => {
  const flood = logging('analytics is offline', ...Array.from({ length: 25 }, (_, at) => `\u001b[2JError\n${at}`));
  const problems = problemsOf(emptyVisit(), flood, ['analytics']);
  expect([problems[0], problems.at(-1)]).toEqual(['On /, the console has a new error: [2JError 0', '5 more problems']);
});

test('a visit with more errors than are noted says so', () => {
  const full = logging(...Array.from({ length: 200 }, (_, at) => `Lost row ${at}`));
  expect(remarksOn(full, full, []).at(-1)).toMatch(/^Only the first 200 errors were compared/);
});
