import { basename } from 'node:path';
import type { LemnosError } from '../base/errors.ts';
import { assertsSomething, bareCode } from './changes/assertions.ts';
import { type Change, changesSource, changesTests } from './changes/changes.ts';
import { type Edit, restore, undo } from './changes/edits.ts';
import { changesCode } from './changes/hunks.ts';
import { splitInlineTests } from './changes/inline-tests.ts';
import type { CheckRun } from './checks.ts';
import { withPlaceholders } from './placeholders.ts';
import { idsOf } from './reports/test-case.ts';
import {
  type CrossChecks,
  filesRun,
  noEvidence,
  notGreen,
  type Suite,
  type TestCheck,
} from './scratch/cross-checks.ts';
import { isOutputFolder } from './scratch/ignored-files.ts';

const LOAD_FAILURE =
  /Cannot find (?:module|package)|(?:ModuleNotFound|Import|Syntax)Error|error(?:\[E\d+\]| TS\d+)|:\d+: (?:fatal )?error|undefined reference|CMake Error|\[build failed\]/;

export type Proof = { suite: Suite; tests: string[] } | { suite?: undefined; reason: string; tried: Suite[] };

/** Runs the new tests on the old source, to find those that need the change. Throws when that cannot be known. */
export async function findProof(crossChecks: CrossChecks, checks: TestCheck[], changes: Change[]): Promise<Proof> {
  const changedTests = changes.filter(changesTests);
  const files = changedTests.filter(({ role }) => role === 'test').map(({ name }) => name);
  const isNarrowable = changedTests.every(({ role }) => role === 'test');
  // The changed tests come first. The others follow, since the change may be the fix for one that was failing.
  const attempts = [
    ...checks.filter((tests) => isNarrowable && filesRun(tests, files).length).map((tests) => ({ tests, files })),
    ...checks.map((tests) => ({ tests, files: [] })),
  ];

  let reason = changedTests.length
    ? 'The new and changed tests pass without the change too.'
    : 'No test was added or changed, and the tests pass without the change too.';
  let obstacle: LemnosError | undefined;
  const tried = new Set<Suite>();
  for (const attempt of attempts) {
    const suite = await crossChecks.suite(attempt.tests, attempt.files);
    if (!suite) obstacle = notGreen(attempt.tests);
    if (!suite || tried.has(suite)) continue;
    tried.add(suite);
    const outcome = await tryWithoutChange(crossChecks, suite, changes);
    if (Array.isArray(outcome)) return { suite, tests: outcome };
    if (outcome === 'only-loads')
      reason = 'The tests need the new code in order to load, and check nothing that it does.';
    if (outcome === 'timed-out') obstacle = noEvidence(`\`${suite.check.command}\` did not finish without the change.`);
    if (outcome === 'green') obstacle ??= staleOutput(suite, changes);
  }
  if (obstacle) throw obstacle;
  return { reason, tried: [...tried] };
}

/** The edits that give the old source, with the new tests and settings. */
export function oldSource(changes: Change[]): Edit[] {
  return changes.filter(changesSource).flatMap(withoutCode);
}

/** Takes back all that a change does to the program, and keeps any tests in the file. */
export function withoutCode(change: Change): Edit[] {
  const { name, before, after, codeHunks } = change;
  if (!before || !after || !codeHunks) return restore(change);
  const code = codeHunks.filter((hunk) => changesCode(name, hunk));
  // A Rust file may hold tests in its comments too.
  if (change.testHunks.length || name.endsWith('.rs')) return undo(change, code);
  // A moved file stays under both names, since a test that only follows the move proves nothing.
  return [before, { ...before, path: after.path }];
}

/** The tests that need the change, or why there are none. */
type Outcome = string[] | 'green' | 'only-loads' | 'timed-out';

async function tryWithoutChange(crossChecks: CrossChecks, suite: Suite, changes: Change[]): Promise<Outcome> {
  const source = changes.filter(changesSource);
  const attempt = async (edits: Edit[]) => outcomeOf(await crossChecks.run(suite, edits), suite, changes);
  const outcome = await attempt(oldSource(changes));

  if (outcome === 'green') {
    // The tests inside a new file vanish with it, so they are tried with only the code around them taken away.
    const selfTesting = source.filter(
      ({ name, before, after }) => !before && splitInlineTests(name, after?.text ?? '').tests,
    );
    return selfTesting.length ? attempt(selfTesting.flatMap((file) => undo(file, file.codeHunks ?? []))) : outcome;
  }
  const placeholders = source.filter(({ testHunks }) => testHunks.length === 0).flatMap(withPlaceholders);
  if (outcome === 'timed-out' || placeholders.length === 0) return outcome;
  const loaded = await attempt([...oldSource(changes), ...placeholders]);
  if (loaded === 'green') return 'only-loads';
  return loaded === 'timed-out' ? outcome : loaded;
}

function outcomeOf(run: CheckRun, { check, control }: Suite, changes: Change[]): Outcome {
  if (run.timedOut) return 'timed-out';
  if (run.passed) return 'green';
  const failedAnyway = idsOf(control.cases, 'failed');
  const failures = (run.cases ?? []).filter(({ id, status }) => status === 'failed' && !failedAnyway.has(id));
  const failed = failures.filter(({ loadError }) => !loadError).map(({ id }) => id);
  if (failed.length) return failed;

  // A check can be red with every test passing, as when it has a coverage threshold.
  const [expected, passed] = [idsOf(control.cases, 'passed'), idsOf(run.cases, 'passed')];
  if (expected.size && [...expected].every((id) => passed.has(id))) return 'green';

  const changedTests = changes.filter(changesTests);
  const neverRan = failures.length > 0 || (expected.size > 0 && passed.size === 0) || LOAD_FAILURE.test(run.output);
  const wasBroken = changedTests.length === 0 && !changes.some(({ role }) => role === 'settings');
  const provingFiles = neverRan ? changedTests.filter(addsAssertion) : changedTests;
  if (provingFiles.length) return provingFiles.map(({ name }) => name);
  return neverRan && !wasBroken ? 'only-loads' : [check.command];
}

/** A comparison counts too, since a test in C often has no other way to assert. */
function addsAssertion({ testHunks }: Change): boolean {
  const compares = (line: string) => /\b(?:if|return)\b.*[a-z]\w*.*[=!]=/i.test(bareCode(line));
  return testHunks.some(({ added }) => added.some((line) => assertsSomething(line) || compares(line)));
}

/** Green tests say nothing when they may have run a build of the new source. */
function staleOutput({ setup }: Suite, changes: Change[]): LemnosError | undefined {
  const stem = (path: string) => basename(path).split('.')[0];
  const stems = new Set(changes.filter(changesSource).map(({ name }) => stem(name)));
  const built = setup.copied.find((path) => isOutputFolder(path) || stems.has(stem(path)));
  return built
    ? noEvidence(`The tests need files that git ignores, and ${built} may hold a build of the change.`)
    : undefined;
}
