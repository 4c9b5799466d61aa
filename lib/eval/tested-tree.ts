import type { Change } from '../evidence/changes/changes.ts';
import type { Edit } from '../evidence/changes/edits.ts';
import { joinInlineTests, splitInlineTests } from '../evidence/changes/inline-tests.ts';

/** Two sets of changes to one base. */
interface Sides {
  /** The real fix, with its tests. */
  reference: Change[];
  /** The changes to judge. */
  work: Change[];
  /** Files that are tests whatever their names say, from the top of the repository. */
  testPaths: string[];
}

/**
 * The edits that make the tree on which the hidden tests run. Source comes from the work. Tests, fixtures and settings
 * come from the reference, so that nothing which the work does to them can count.
 */
export function editsToTest({ reference, work, testPaths }: Sides): Edit[] {
  const isSource = ({ role, before, after }: Change) =>
    (role === 'source' || role === 'docs') && !testPaths.includes((after ?? before)?.path ?? '');
  const [ownSource, referenceSource] = [work.filter(isSource), reference.filter(isSource)];
  const withInlineTests = [...ownSource, ...referenceSource].filter(({ testHunks }) => testHunks.length > 0);
  return [
    ...applying(ownSource),
    ...applying(reference.filter((change) => !isSource(change))),
    ...withInlineTests.flatMap(({ name }) => swapInlineTests(name, ownSource, referenceSource)),
  ];
}

/** Removals come first, because one file may take the name that another gives up. */
function applying(changes: Change[]): Edit[] {
  return [
    ...changes.flatMap(({ before }) => (before ? { path: before.path } : [])),
    ...changes.flatMap(({ after }) => after ?? []),
  ];
}

/** A source file with the work's code and the reference's tests. A side that left the file alone has the base's. */
function swapInlineTests(name: string, work: Change[], reference: Change[]): Edit[] {
  const [own, theirs] = [work, reference].map((changes) => changes.find((change) => change.name === name));
  const [code, tests] = [own ? own.after : theirs?.before, theirs ? theirs.after : own?.before];
  if (code?.text === undefined) return [];
  const part = (text = '') => splitInlineTests(name, text);
  return [{ path: code.path, mode: code.mode, text: joinInlineTests(part(code.text).code, part(tests?.text).tests) }];
}
