import { posix } from 'node:path';
import { LOCKFILE } from '../repo/diff.ts';
import { roleOf } from './changes/roles.ts';

/** The changed files that the task did not name. Tests and lockfiles go with any change. */
export function outsideScope(files: string[], expected: string[]): string[] {
  if (expected.length === 0) return [];
  // A pattern covers all that starts as it does.
  const starts = expected.map((path) => posix.normalize(path.includes('*') ? path : `${path}/`).replace(/\*.*/, ''));
  const isExpected = (file: string) => starts.some((start) => `${file}/`.startsWith(start));
  return files.filter((file) => !isExpected(file) && roleOf(file) !== 'test' && !LOCKFILE.test(file));
}
