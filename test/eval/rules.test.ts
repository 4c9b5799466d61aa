import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseArms } from '../../lib/eval/arms.ts';
import { appendCases, readCaseFile } from '../../lib/eval/case-file.ts';
import { inPool } from '../../lib/eval/pool.ts';
import { wilsonInterval } from '../../lib/eval/report/interval.ts';
import { editsToTest } from '../../lib/eval/tested-tree.ts';

function fileWith(name, text) {
  const folder = mkdtempSync(join(tmpdir(), 'lemnos-cases-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

// The first four are Newcombe's worked examples (Statistics in Medicine, 1998).
test.each([
  [81, 263, [0.2553, 0.3662]],
  [15, 148, [0.0624, 0.1605]],
  [0, 20, [0, 0.1611]],
  [1, 29, [0.0061, 0.1718]],
  [20, 20, [0.8389, 1]],
  [0, 0, [0, 1]],
])('the interval of %i in %i', (solved, cases, interval) => {
  expect(wilsonInterval(solved, cases)).toEqual(interval);
});

describe('arms', () => {
  test('may name a model and a reviewer', () => {
    expect(parseArms(['bare', 'full=acme/big#high+claude:opus'])).toEqual([
      { name: 'bare', kind: 'bare' },
      { name: 'full=acme/big#high+claude:opus', kind: 'full', model: 'acme/big#high', reviewer: 'claude:opus' },
    ]);
  });

  test.each([
    [['slow'], '"slow" is no arm'],
    [['full='], '"full=" is no arm'],
    [['bare=a+b'], 'has no reviewer'],
    [['full=a', 'full=A'], 'named twice'],
  ])('%j is refused', (names, message) => {
    expect(() => parseArms(names)).toThrow(message);
  });
});

describe('the file of cases', () => {
  test('keeps hashes as text, and what a person wrote when cases are added', async () => {
    const written = '\uFEFF# Mine\r\n- commit: 1234e56\r\n  request: |-\r\n    Two\r\n    lines\r\n';
    const file = fileWith('cases.yaml', written);
    await appendCases(file, [{ commit: '0012345', request: 'Fix: "it" # all' }]);

    expect(readFileSync(file, 'utf8').startsWith(written)).toBe(true);
    expect(readCaseFile(file)).toEqual([
      { commit: '1234e56', request: 'Two\nlines' },
      { commit: '0012345', request: 'Fix: "it" # all' },
    ]);
  });

  test.each([
    ['cases.yaml', '- commit: a\n- request: Fix it\n', /case 2: .*Give either a commit/],
    ['cases.yaml', '- commit: a\n  id: ../up\n', /case 1: .*Use letters/],
    ['cases.yaml', 'commit: a\n', /cases.yaml: .*expected array/],
    ['cases.jsonl', '\n{"instance_id": "a"}\n', /line 2: .*base_commit/],
  ])('%s with %j is refused, with the place', (name, text, message) => {
    expect(() => readCaseFile(fileWith(name, text))).toThrow(message);
  });
});

describe('the tree that is graded', () => {
  const change = (path, role, text, testHunks = []) => ({
    name: path,
    role,
    after: { path, mode: '100644', text },
    testHunks,
  });
  const files = (sides) =>
    Object.fromEntries(editsToTest({ testPaths: [], ...sides }).map(({ path, text }) => [path, text]));

  test("has the work's source, and the real commit's tests and settings", () => {
    const side = (text) => [
      change('a.py', 'source', text),
      change('test_a.py', 'test', text),
      change('cases.txt', 'source', text),
    ];
    const work = [...side('work'), change('conftest.py', 'settings', 'work')];
    const reference = [...side('real'), change('b.py', 'source', 'real')];

    expect(files({ work, reference, testPaths: ['cases.txt'] })).toEqual({
      'a.py': 'work',
      'test_a.py': 'real',
      'cases.txt': 'real',
    });
  });

  test("has the real commit's tests inside a Rust source file", () => {
    const rust = (side) => `fn ${side}_code() {}\n#[cfg(test)]\nmod tests {\n    fn ${side}_test() {}\n}\n`;
    const [work, reference] = ['work', 'real'].map((side) => [change('lib.rs', 'source', rust(side), [{}])]);

    expect(files({ work, reference })['lib.rs'].match(/\w+_\w+/g)).toEqual(['work_code', 'real_test']);
  });
});

test('after a failure, the pool finishes what has begun and begins no more', async () => {
  const finished = [];
  const work = async (item) => {
    if (item === 1) throw new Error('broken');
    await new Promise(setImmediate);
    finished.push(item);
  };
  await expect(inPool([1, 2, 3, 4], 2, work)).rejects.toThrow('broken');
  expect(finished).toEqual([2]);
});
