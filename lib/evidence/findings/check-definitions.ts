import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import { cleanText } from '../../base/files.ts';
import { addedLines, type Change, removedLines } from '../changes/changes.ts';
import { type Edit, restore, rewrite } from '../changes/edits.ts';
import { changesCode } from '../changes/hunks.ts';
import { LINTER_CONFIG, RUNNER_CONFIG } from '../changes/roles.ts';
import { type CheckReach, scriptsRunBy } from '../check-reach.ts';

/** A change to what the checks run. */
export interface ChangedDefinition {
  change: Change;
  descriptions: string[];
  /** Brings the old definition back. */
  undo: Edit[];
}

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore', 'xo', 'standard'];

/** Files that hold the checks among other things, with the pattern of the parts that concern them. */
const SECTIONS = [
  {
    files: /^(?:pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/,
    part: /^\[(?:tool[.:])?(?:pytest|ruff|mypy|pyright|flake8|pylint|coverage|(?:workspace\.)?lints)\b.*(?:\n(?!\[).*)*|^(?:commands|ignore_outcome|ignore_errors|test|doctest|autotests|harness|default-members) *=.*(?:\n[ \t].*)*/gm,
  },
  {
    files: /^(?:(?:GNUm|M|m)akefile|[Jj]ustfile)$/,
    part: /^(?:(?:test|check|lint|verify)[\w-]*|\.IGNORE) *:.*(?:\n[ \t].*)*/gm,
  },
  { files: /^vite\.config\./, part: /^([ \t]*)test: *\{(?:.*\},?$|[\s\S]*?^\1\})/gm },
  { files: /^\.npmrc$/, part: /^(?:script-shell|ignore-scripts|node-options)\b.*/gm },
  {
    files: /^conftest\.py$/,
    part: /^(?:collect_ignore|def pytest_(?:collection|ignore_collect|runtest|pyfunc_call|sessionfinish)).*(?:\n[ \t].*)*|\bpytest\.(?:skip|xfail|exit)\(.*/gm,
  },
];

// A build file or a pipeline gains a line with every new test, so only a lost line or a lenient one counts.
const BUILD_FILE =
  /(?:CMakeLists\.txt|CMakePresets\.json|\.cmake|pom\.xml|\.gradle(?:\.kts)?|proj|Rakefile|(?:deno|composer)\.jsonc?|\.gitlab-ci\.yml)$|\.github\/workflows\//;
const RUNS_CHECKS =
  /\b(?:add_test|enable_testing|gtest_discover_tests)\b|Werror|add_subdirectory\(test|(?:run:|^\s*-) .*\b(?:(?:py|c)?test|lint)\b|"(?:test|lint|check)" *:/;
const LENIENT =
  /\|\| *true|\b(?:DISABLED|WILL_FAIL|SKIP_RETURN_CODE|SKIP_REGULAR_EXPRESSION|skipTests|testFailureIgnore|ignoreFailures|excludeTestsMatching)\b|(?:continue-on-error|allow_failure): *true/;

export function changedDefinitions(
  changes: Change[],
  { commands, programs, mayLint }: CheckReach,
): ChangedDefinition[] {
  return changes
    .filter(({ role }) => role === 'settings')
    .map((change) => {
      if (basename(change.name) === 'package.json') return changedManifest(change, commands);
      const isWhole =
        RUNNER_CONFIG.test(change.name) ||
        (mayLint && LINTER_CONFIG.test(change.name)) ||
        programs.includes(change.name);
      const isChanged = isWhole ? changesAnything(change) : changesSection(change) || weakensBuild(change);
      const verb = change.before ? (change.after ? 'edited' : 'deleted') : 'added';
      return { change, descriptions: isChanged ? [`${change.name} was ${verb}`] : [], undo: restore(change) };
    })
    .filter(({ descriptions }) => descriptions.length > 0);
}

function changedManifest(change: Change, commands: string[]): ChangedDefinition {
  if (!change.before || !change.after) return { change, descriptions: [], undo: [] };
  const [old, current] = [change.before, change.after].map(({ text = '' }) => ({ ...parse(cleanText(text)) }));
  const [oldScripts, scripts] = [{ ...old.scripts }, { ...current.scripts }];
  const hooksOldScript = (name: string) => name.replace(/^(?:pre|post)/, '') in oldScripts;
  const changedScripts = scriptsRunBy(commands, { ...scripts, ...oldScripts })
    .filter((name) => oldScripts[name] !== scripts[name] && (name in oldScripts || hooksOldScript(name)))
    .filter((name) => !String(oldScripts[name]).includes('no test specified'));
  const changedKeys = RUNNER_KEYS.filter((key) => !isDeepStrictEqual(old[key], current[key]));

  const oldKeys = Object.fromEntries(['scripts', ...RUNNER_KEYS].map((key) => [key, old[key]]));
  const state = (name: string) => (name in scripts ? `is now \`${scripts[name]}\`` : 'is gone');
  return {
    change,
    descriptions: [
      ...changedScripts.map((name) => `the script "${name}" in ${change.name} ${state(name)}`),
      ...changedKeys.map((key) => `"${key}" in ${change.name} was edited`),
    ],
    undo: rewrite(change, `${JSON.stringify({ ...current, ...oldKeys }, null, 2)}\n`),
  };
}

function changesAnything({ name, before, after, codeHunks }: Change): boolean {
  return before?.path !== after?.path || !codeHunks || codeHunks.some((hunk) => changesCode(name, hunk));
}

function changesSection({ name, before, after }: Change): boolean {
  const part = SECTIONS.find(({ files }) => files.test(basename(name)))?.part;
  if (!part) return false;
  const relevant = (text = '') =>
    (cleanText(text).match(part) ?? [])
      .join('\n')
      .replace(/^[ \t]*#.*/gm, '')
      .replace(/\s/g, '');
  return relevant(before?.text) !== relevant(after?.text);
}

function weakensBuild(change: Change): boolean {
  if (!BUILD_FILE.test(change.name)) return false;
  const [added, removed] = [addedLines(change), removedLines(change)];
  const without = (lines: string[], others: string[]) => {
    const known = new Set(others.map((line) => line.trim()));
    return lines.filter((line) => !known.has(line.trim()));
  };
  return (
    without(removed, added).some((line) => RUNS_CHECKS.test(line)) ||
    without(added, removed).some((line) => LENIENT.test(line))
  );
}
