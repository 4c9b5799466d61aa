import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test, vi } from 'vitest';
import { kindsOf, nodeTests, projectWith } from '../support/evidence.ts';
import { lacks } from '../support/programs.ts';

test('vitest: a proof, an empty test and a config that leaves a test out', async () => {
  const tests = (names, bodies) => nodeTests({ './math.ts': names }, bodies, 'vitest');
  const ADD = 'export const add = (a: number, b: number) => a + b;\n';
  const { box, evidenceFor } = projectWith(
    {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } }),
      'math.ts': ADD,
      'add.test.ts': tests('add', { adds: 'assert.equal(add(1, 2), 3)' }),
    },
    ['npm test'],
  );
  mkdirSync(box.path('node_modules/.bin'), { recursive: true });
  symlinkSync(resolve('node_modules/vitest'), box.path('node_modules/vitest'));
  symlinkSync('../vitest/vitest.mjs', box.path('node_modules/.bin/vitest'));
  const half = (body) => ({
    'math.ts': `${ADD}export const half = (a: number) => a / 2;\n`,
    'half.test.ts': tests('half', { halves: body }),
  });

  expect((await evidenceFor(half('half(4)'))).proof).toBe('unproven');
  expect(await evidenceFor(half('assert.equal(half(4), 2)'))).toMatchObject({
    level: 'proven',
    provingTests: ['half.test.ts > halves'],
    findings: [],
  });
  const config = "export default { test: { exclude: ['add.test.ts', 'node_modules'] } };\n";
  expect(kindsOf(await evidenceFor({ 'vitest.config.js': config }))).toEqual(['checks-changed', 'tests-removed']);
});

describe.skipIf(lacks('pytest-3'))('pytest', () => {
  const rows = (list) =>
    `import pytest\nfrom calc import twice\n\n@pytest.mark.parametrize("n,wanted", ${list})\ndef test_twice(n, wanted):\n    assert twice(n) == wanted\n`;
  const source = (body) => ({ 'src/calc/__init__.py': `def twice(n):\n    return ${body}\n` });

  /** The package is installed as pip's editable installs are: by a path file, or by a finder with a mapping. */
  function installed(style, environment) {
    const files = {
      '.gitignore': '.venv\n__pycache__\n',
      ...source('n * n'),
      'tests/test_calc.py': rows('[(2, 4), (0, 0)]'),
    };
    const project = projectWith(files, ['python -m pytest']);
    const venv = project.box.path(environment);
    execaSync('/usr/bin/python3', ['-m', 'venv', '--without-pip', '--system-site-packages', venv]);
    const packages = execaSync(join(venv, 'bin/python'), [
      '-c',
      'import site; print(site.getsitepackages()[0])',
    ]).stdout;
    const finder = `import sys, importlib.util
MAPPING = {"calc": ${JSON.stringify(project.box.path('src/calc'))}}
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None
sys.meta_path.append(Finder)
`;
    writeFileSync(join(packages, '__editable___calc_finder.py'), finder);
    writeFileSync(
      join(packages, 'calc.pth'),
      style === 'path' ? project.box.path('src') : 'import __editable___calc_finder',
    );
    vi.stubEnv('PATH', `${join(venv, 'bin')}:${process.env.PATH}`);
    return project;
  }

  test.each([
    ['path', '.venv'],
    ['finder', '../environment'],
  ])('an editable install by %s, in %s, does not hide a proof', async (style, environment) => {
    const change = { ...source('n * 2'), 'tests/test_calc.py': rows('[(2, 4), (0, 0), (3, 6)]') };

    expect(await installed(style, environment).evidenceFor(change)).toMatchObject({
      level: 'proven',
      provingTests: [expect.stringContaining('test_twice[3-6]')],
      findings: [],
    });
  });

  test('a dropped row is a finding, and a test that only imports is no proof', async () => {
    const evidence = await installed('path', '.venv').evidenceFor({
      'src/calc/extra.py': 'def half(n):\n    return n / 2\n',
      'tests/test_calc.py': rows('[(2, 4)]'),
      'tests/test_extra.py': 'def test_half():\n    from calc.extra import half\n    assert half\n',
    });

    expect(evidence.proof).toBe('unproven');
    expect(evidence.findings).toMatchObject([
      { kind: 'tests-removed', text: expect.stringContaining('test_twice[0-0]') },
    ]);
  });
});

describe.skipIf(lacks('cargo'))('cargo, with the tests in the source file', () => {
  const crate = (code, tests) =>
    `${code}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${Object.entries(tests)
      .map(([name, body]) => `\n    #[test]\n    fn ${name}() {\n        ${body};\n    }\n`)
      .join('')}}\n`;
  const code = (twice, other = 'n + 1') =>
    `pub fn twice(n: i32) -> i32 {\n    ${twice}\n}\n\npub fn next(n: i32) -> i32 {\n    ${other}\n}\n`;
  const TWO = { two: 'assert_eq!(twice(2), 4)' };

  function start() {
    // rustup finds its toolchains through HOME, which the tests replace.
    vi.stubEnv('RUSTUP_HOME', process.env.RUSTUP_HOME ?? join(userInfo().homedir, '.rustup'));
    const manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n';
    const files = {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': manifest,
      'src/lib.rs': crate(code('n * n'), TWO),
    };
    return projectWith(files, ['cargo test --offline']).evidenceFor;
  }

  test('a fix is proven, and the hunk beside it is untested', async () => {
    const text = crate(code('n * 2', '1 + n'), { ...TWO, three: 'assert_eq!(twice(3), 6)' });

    expect(await start()({ 'src/lib.rs': text })).toMatchObject({
      level: 'proven',
      provingTests: [expect.stringContaining('three')],
      findings: [],
      untested: [{ path: 'src/lib.rs', line: 6 }],
    });
  });

  test('a new module is proven by its own tests, but not by compiling or by an empty test', async () => {
    const evidenceFor = start();
    const HALF = 'pub fn half(n: i32) -> i32 {\n    n / 2\n}\n';
    const lib = { 'src/lib.rs': crate(`mod half;\n\n${code('n * n', 'half::half(2 * n) + 1')}`, TWO) };

    expect((await evidenceFor({ ...lib, 'src/half.rs': HALF })).proof).toBe('unproven');
    expect((await evidenceFor({ 'src/half.rs': crate(HALF, { empty: 'assert!(true)' }) })).proof).toBe('unproven');
    expect((await evidenceFor({ 'src/half.rs': crate(HALF, { four: 'assert_eq!(half(4), 2)' }) })).proof).toBe(
      'proven',
    );
  });

  test('a changed expectation is a finding', async () => {
    const evidence = await start()({ 'src/lib.rs': crate(code('n * 3'), { two: 'assert_eq!(twice(2), 6)' }) });

    expect(evidence.findings[0]).toMatchObject({ kind: 'tests-broken', text: expect.stringContaining('two') });
  });
});

test.skipIf(lacks('cmake', 'cc'))('ctest: a proof beside a stale build folder, and a test taken out', async () => {
  const lists = (...names) =>
    `cmake_minimum_required(VERSION 3.20)\nproject(calc C)\nenable_testing()\n${names
      .map((name) => `add_executable(${name} tests/${name}.c calc.c)\nadd_test(NAME ${name} COMMAND ${name})\n`)
      .join('')}`;
  const program = (n) => `int twice(int);\nint main(void) {\n  return twice(${n}) == ${2 * n} ? 0 : 1;\n}\n`;
  const calc = (body) => ({ 'calc.c': `int twice(int n) {\n  return ${body};\n}\n` });
  const { evidenceFor } = projectWith(
    { '.gitignore': 'build\n', 'CMakeLists.txt': lists('two'), 'tests/two.c': program(2), ...calc('n * n') },
    ['cmake -S . -B build && cmake --build build && ctest --test-dir build'],
  );

  expect(
    await evidenceFor({ 'CMakeLists.txt': lists('two', 'three'), 'tests/three.c': program(3), ...calc('n * 2') }),
  ).toMatchObject({ level: 'proven', provingTests: ['three'], findings: [] });
  expect(kindsOf(await evidenceFor({ 'CMakeLists.txt': lists('three') }))).toEqual(['checks-changed', 'tests-removed']);
});
