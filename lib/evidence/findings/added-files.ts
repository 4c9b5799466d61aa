import { LOCKFILE } from '../../repo/diff.ts';
import { addedLines, type Change, removedLines } from '../changes/changes.ts';
import { type Finding, grouped } from './finding.ts';
import { secretIn } from './secrets.ts';

const MEGABYTE = 1024 * 1024;

/** What should not enter a repository's history unnoticed. */
export function unwantedAdditions(changes: Change[]): Finding[] {
  const secrets = changes.flatMap((change) => {
    const moved = new Set(removedLines(change).map((line) => line.trim()));
    const kinds = addedLines(change).flatMap((line) =>
      moved.has(line.trim()) ? [] : (secretIn(line, change.name) ?? []),
    );
    return kinds.map((kind) => `${kind} in ${change.name}`);
  });
  const large = changes
    .filter(({ name, before, after }) => !LOCKFILE.test(name) && (after?.size ?? 0) - (before?.size ?? 0) > MEGABYTE)
    .map(({ name, after }) => `${name} (${((after?.size ?? 0) / MEGABYTE).toFixed(1)} MB)`);
  return [
    ...grouped('secret', 'The change adds what looks like a secret', secrets),
    ...grouped('large-file', 'The change adds a very large file', large),
  ];
}
