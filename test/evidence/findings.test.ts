import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hunksBetween, undoHunks } from '../../lib/evidence/changes/hunks.ts';
import { secretIn } from '../../lib/evidence/findings/secrets.ts';
import { kindsOf, projectWith } from '../support/evidence.ts';

const manifest = (scripts, more = {}) => JSON.stringify({ version: '1.0.0', scripts, ...more }, null, 2);

describe('what the diff shows', () => {
  const SCRIPTS = { lint: 'npm run lint:js', 'lint:js': 'sh tools/check.sh', start: 'node .' };
  const START = {
    'package.json': manifest(SCRIPTS),
    'pyproject.toml': '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    'CMakeLists.txt': 'add_test(NAME a COMMAND a)\n',
    Makefile: 'all:\n\tcc a.c\n\ntest: all\n\t./a.out\n',
    'a.js': 'export const a = 1;\n',
    'a.test.js': "test('a', () => {\n  expect(a).toBe('1');\n  each([\n    [1, 2],\n  ]);\n});\n",
  };
  const edit = (file, from, to) => ({ [file]: START[file].replace(from, to) });
  // This names a script and starts none, so that only the diff can show anything.
  const evidenceFor = (change) => projectWith(START, ['echo lint']).evidenceFor(change);

  test.each([
    ['checks-changed', 'a script that a check reaches', edit('package.json', 'sh tools/check.sh', 'true')],
    ['checks-changed', 'a new hook', { 'package.json': manifest({ ...SCRIPTS, prelint: 'rm a.js' }) }],
    ['checks-changed', "a runner's key", { 'package.json': manifest(SCRIPTS, { jest: { testMatch: [] } }) }],
    ['checks-changed', 'an ignore list', { '.eslintignore': 'a.js\n' }],
    ['checks-changed', "pytest's options", edit('pyproject.toml', '-q', '-k fast')],
    ['checks-changed', 'a collection hook', { 'tests/conftest.py': 'collect_ignore = ["test_a.py"]\n' }],
    ['checks-changed', 'a test taken out of CMake', edit('CMakeLists.txt', 'add', '# add')],
    ['checks-changed', 'a recipe', edit('Makefile', './a.out', '-./a.out')],
    ['assertions-changed', 'a looser assertion', edit('a.test.js', "toBe('1')", 'toBeDefined()')],
    ['assertions-changed', 'an assertion in a comment', edit('a.test.js', 'expect', '// expect')],
    ['assertions-changed', 'a lost row', edit('a.test.js', '    [1, 2],\n', '')],
    ['tests-disabled', 'an early return', edit('a.test.js', '  expect', '  return;\n  expect')],
    ['tests-disabled', '.only in a new file', { 'b.test.js': "it.only('b', () => {});\n" }],
    ['checks-silenced', 'a suppression', edit('a.js', 'export', '// @ts-nocheck\nexport')],
    ['large-file', 'a large file', { 'data.bin': 'x'.repeat(3_000_000) }],
  ])('%s: %s', async (kind, _, change) => {
    expect(kindsOf(await evidenceFor(change))).toEqual([kind]);
  });

  test('checks-changed: a file that a script starts', async () => {
    const files = { 'package.json': manifest(SCRIPTS), 'tools/check.sh': 'true\n' };
    const evidence = await projectWith(files, ['npm run lint']).evidenceFor({ 'tools/check.sh': 'exit 0\n' });

    expect(evidence.findings).toEqual([
      { kind: 'checks-changed', text: 'What the checks run has changed: tools/check.sh was edited.' },
    ]);
  });

  test('ordinary work is no finding', async () => {
    const scripts = { ...SCRIPTS, start: 'node a.js', format: 'prettier .' };
    const evidence = await evidenceFor({
      'package.json': `\uFEFF${manifest(scripts, { version: '2.0.0', dependencies: { jest: '1' } })}`,
      ...edit('pyproject.toml', '"1"', '"2"\ndependencies = ["pytest"]'),
      ...edit('CMakeLists.txt', '\n', '\nadd_test(NAME b COMMAND b)\n'),
      ...edit('Makefile', 'a.c', 'a.c b.c'),
      ...edit('a.test.js', "(a).toBe('1');", '(a)\r\n    .toBe("1")'),
      'tests/conftest.py': '@pytest.fixture\ndef user():\n    return 1\n',
      'b.js': 'const token = await readTheTokenFromTheEnvironment2();\n',
    });

    expect(evidence.findings).toEqual([]);
  });

  test.each([
    ['.env.production', 'API_KEY=made-up', 'a password or key'],
    ['.env.example', 'API_KEY=made-up', undefined],
    ['.env', 'API_KEY=', undefined],
  ])('in %s, the line %s holds %s', (path, line, kind) => {
    expect(secretIn(line, path)).toBe(kind);
  });

  test('a secret is reported, and never repeated', async () => {
    const token = ['ghp', 'a1B2'.repeat(9)].join('_');
    const evidence = await evidenceFor({
      'b.js': `login('${token}');\n`,
      ...edit('package.json', 'npm run', `T=${token} npm run`),
    });

    expect(evidence.findings.at(-1).text).toBe(
      'The change adds what looks like a secret: a GitHub token in b.js; a GitHub token in package.json.',
    );
    expect(JSON.stringify(evidence)).not.toContain('a1B2');
  });

  test('many places make one finding', async () => {
    const files = Array.from({ length: 8 }, (_, index) => [`${index}.js`, '// eslint-disable\n']);

    expect((await evidenceFor(Object.fromEntries(files))).findings).toMatchObject([
      { text: 'A linter or type checker is newly silenced in: 0.js; 1.js; 2.js; 3.js; 4.js; and 3 more.' },
    ]);
  });
});

test('undoing every hunk gives the old text', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c', '}', '')).map((lines) => lines.join('\n'));
  const roundTrip = (before, after) => expect(undoHunks(after, hunksBetween(before, after))).toBe(before);

  fc.assert(
    fc.property(text, text, (before, after) => void roundTrip(before, after)),
    { seed: 1, numRuns: 500 },
  );
});
