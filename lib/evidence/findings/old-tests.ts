import { type Change, changesTests } from '../changes/changes.ts';
import { type Edit, restore, restoreInlineTests } from '../changes/edits.ts';
import type { CheckRun } from '../checks.ts';
import { idsOf, type TestCase } from '../reports/test-case.ts';
import { type CrossChecks, filesRun, notGreen, type TestCheck } from '../scratch/cross-checks.ts';
import type { ChangedDefinition } from './check-definitions.ts';
import { type Finding, grouped } from './finding.ts';

/** A test that passed before the change, or a whole check where there are no results per test. */
export interface LostTest extends Pick<TestCase, 'id' | 'file'> {
  fate: 'failing' | 'skipped' | 'gone';
}

/** Whether the change touches a test or a check that was there before it. */
export function editsOldTests(changes: Change[], definitions: ChangedDefinition[]): boolean {
  return definitions.length > 0 || changes.some(isEditedTest);
}

/** Runs the old tests, under the old definitions of the checks, on the new source. */
export async function findLostTests(
  crossChecks: CrossChecks,
  tests: TestCheck,
  changes: Change[],
  definitions: ChangedDefinition[],
): Promise<LostTest[]> {
  const edited = changes.filter(isEditedTest);
  const inPlace = edited.filter(({ role, before, after }) => role === 'test' && before?.path === after?.path);
  const files = filesRun(
    tests,
    inPlace.map(({ name }) => name),
  );
  // An edited helper, fixture or definition may bear on any test.
  const isNarrowable = definitions.length === 0 && files.length === edited.length;
  const suite = await crossChecks.suite(tests, isNarrowable ? files : []);
  if (!suite) throw notGreen(tests);

  const oldTests = await crossChecks.run(suite, withOldTests(changes, definitions));
  const before = oldTests.passed ? oldTests : await crossChecks.run(suite, changes.flatMap(restore));
  return [...brokenTests(tests, before, oldTests), ...noLongerPassing(before.cases ?? [], tests.run)];
}

/** The tests that pass in `before` and fail in `after`, or the whole check when the runner does not name them. */
function brokenTests({ check }: TestCheck, before: CheckRun, after: CheckRun): LostTest[] {
  const passedBefore = (before.cases ?? []).filter(({ status }) => status === 'passed');
  const [passed, failed] = [idsOf(after.cases, 'passed'), idsOf(after.cases, 'failed')];
  const unloaded = new Set(after.cases?.filter(({ loadError }) => loadError).map(({ file }) => file));
  const broken = passedBefore.filter(({ id, file }) => failed.has(id) || (file && unloaded.has(file)));
  if (broken.length) return broken.map(({ id, file }) => ({ id, file, fate: 'failing' }));

  const wasCutShort = passedBefore.length ? passedBefore.some(({ id }) => !passed.has(id)) : before.passed;
  return wasCutShort && !after.passed ? [{ id: `some of those that \`${check.command}\` runs`, fate: 'failing' }] : [];
}

/** The tests that passed in an earlier run, and do not in the run on the tree under review. */
export function noLongerPassing(earlier: TestCase[], { cases = [] }: CheckRun): LostTest[] {
  const statuses = new Map(cases.map(({ id, status }) => [id, status]));
  const oldIds = new Set(earlier.map(({ id }) => id));
  const newTitles = new Set(cases.filter(({ id, status }) => status === 'passed' && !oldIds.has(id)).map(titleOf));
  return earlier.flatMap((test): LostTest[] => {
    const { id, file } = test;
    const status = statuses.get(id);
    if (test.status !== 'passed' || status === 'passed') return [];
    if (status) return [{ id, file, fate: status === 'failed' ? 'failing' : 'skipped' }];
    // A test that has only moved to another file is not lost.
    return newTitles.has(titleOf(test)) ? [] : [{ id, file, fate: 'gone' }];
  });
}

export function describeLostTests(lost: LostTest[]): Finding[] {
  // Two runs may each report a test, and the earlier report is the more exact.
  const fates = new Map(lost.toReversed().map(({ id, fate }) => [id, fate]));
  const ids = (wanted: LostTest['fate']) => [...fates.keys()].filter((id) => fates.get(id) === wanted);
  return [
    ...grouped(
      'tests-broken',
      'Tests that passed before fail on the new source unless they are changed',
      ids('failing'),
    ),
    ...grouped('tests-skipped', 'Tests that passed before are now skipped', ids('skipped')),
    ...grouped('tests-removed', 'Tests that passed before are gone or no longer run', ids('gone')),
  ];
}

function isEditedTest(change: Change): boolean {
  const isOld =
    change.role === 'test' ? change.before : change.testHunks.some(({ start, removed }) => start || removed.length);
  return Boolean(isOld) && changesTests(change);
}

function withOldTests(changes: Change[], definitions: ChangedDefinition[]): Edit[] {
  // A build file that lists the new tests needs them to be there.
  const listsTests = changes.some(({ name }) => /(?:CMakeLists\.txt|\.cmake|[Mm]akefile|Cargo\.toml)$/.test(name));
  const tests = changes.filter(changesTests).flatMap((change) => {
    if (change.role !== 'test') return change.before && change.after ? restoreInlineTests(change) : [];
    return change.before || !listsTests ? restore(change) : [];
  });
  return [...tests, ...definitions.flatMap(({ undo }) => undo)];
}

function titleOf({ id, file = '' }: TestCase): string {
  return id.replace(file, '');
}
