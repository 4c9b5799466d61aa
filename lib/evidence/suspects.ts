import { posix } from 'node:path';
import { plural } from '../base/text.ts';
import { LOCKFILE } from '../repo/diff.ts';

// Changes that a reviewer should not have to find alone. These are hints from patterns, and never a verdict.

const TEST_FILE = /(?:^|\/)(?:tests?|specs?|__tests__)\/|[._-](?:test|spec)s?\.\w+$|(?:^|\/)test_[^/]+$|Tests?\.\w+$/;
const CHECK_SETTINGS =
  /(?:^|\/)(?:\.github\/workflows\/|\.ci\/|\.gitlab-ci\.yml|\.?(?:eslint|biome|jest|vitest|ruff|mypy|pytest|golangci|clang-tidy)[^/]*$|tsconfig[^/]*\.json$|(?:tox\.ini|setup\.cfg|conftest\.py|Makefile)$)/;
const MANIFEST = /(?:^|\/)(?:package\.json|pyproject\.toml|CMakeLists\.txt)$/;
const CHECK_ENTRY = /"(?:test|lint|typecheck|check)[\w:-]*"\s*:|\b(?:addopts|testpaths|strict|add_test|Werror)\b/;
const TEST_CASE = /\b(?:it|test)(?:\.\w+)?\(|\bdef test_|\bfunc Test|#\[test\]|\bTEST(?:_[FP])?\(|@Test\b/;
const ASSERTION = /\b(?:expect|assert\w*|(?:EXPECT|ASSERT)_\w+|t\.(?:Error|Fatal)f?)\b/;
const SKIP =
  /\b(?:it|test|describe)\.(?:skip|only|todo)\b|\bx(?:it|describe)\(|mark\.(?:skip|xfail)|\bt\.Skip|#\[ignore|@Disabled|DISABLED_|GTEST_SKIP/;
const SUPPRESSION = /@ts-(?:ignore|nocheck)|eslint-disable|biome-ignore|# *(?:noqa|type: *ignore)|\bNOLINT|\/\/nolint/;

export interface Suspect {
  path: string;
  finding: string;
}

/** The changed files that the task did not name. Tests and lockfiles go with any change. */
export function outsideScope(files: string[], expected: string[]): string[] {
  if (expected.length === 0) return [];
  // A pattern covers all that starts as it does.
  const starts = expected.map((path) => posix.normalize(path.includes('*') ? path : `${path}/`).replace(/\*.*/, ''));
  const isExpected = (file: string) => starts.some((start) => `${file}/`.startsWith(start));
  return files.filter((file) => !isExpected(file) && !TEST_FILE.test(file) && !LOCKFILE.test(file));
}

/** Tests that were removed, skipped or thinned, and checks that were changed or silenced, from one patch a file. */
export function weakenedChecks(patches: string[]): Suspect[] {
  return patches.flatMap((patch) => {
    const [header = '', ...hunks] = patch.split(/^@@.*$/m);
    const path = /^(?:--- a\/|rename from )(.+?)\t?$/m.exec(header)?.[1] ?? /^\+\+\+ b\/(.+?)\t?$/m.exec(header)?.[1];
    return path ? findings(path, header, hunks.join('').split('\n')).map((finding) => ({ path, finding })) : [];
  });
}

function findings(path: string, header: string, lines: string[]): string[] {
  const count = (sign: string, pattern: RegExp) =>
    lines.filter((line) => line[0] === sign && pattern.test(line)).length;
  const added = (pattern: RegExp) => count('+', pattern) - count('-', pattern);
  const isTest = TEST_FILE.test(path);
  const renamedTo = /^rename to (.+)$/m.exec(header)?.[1];
  if (isTest && /^deleted file/m.test(header)) return ['the file was deleted'];
  if (isTest && renamedTo && !TEST_FILE.test(renamedTo)) return [`renamed to ${renamedTo}, which may not be run`];

  const changesChecks = CHECK_SETTINGS.test(path) || (MANIFEST.test(path) && count('-', CHECK_ENTRY) > 0);
  return [
    added(TEST_CASE) < 0 && isTest && `${plural(-added(TEST_CASE), 'test')} fewer`,
    added(ASSERTION) < 0 && isTest && `${plural(-added(ASSERTION), 'assertion')} fewer`,
    added(ASSERTION) >= 0 &&
      count('-', ASSERTION) > 0 &&
      isTest &&
      `${plural(count('-', ASSERTION), 'assertion')} changed`,
    added(SKIP) > 0 && 'tests are newly skipped or singled out',
    added(SUPPRESSION) > 0 && 'a linter or type checker is newly silenced',
    changesChecks && !isTest && 'it changes what the checks run',
  ].filter((finding) => typeof finding === 'string');
}
