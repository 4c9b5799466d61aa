import { withinTime } from '../base/abort.ts';
import { timeoutSignal } from '../base/clock.ts';
import { plural } from '../base/text.ts';
import { type Change, changesSource } from './changes/changes.ts';
import { type Edit, undo } from './changes/edits.ts';
import { changesCode } from './changes/hunks.ts';
import { withoutCode } from './proof.ts';
import type { CrossChecks, Suite } from './scratch/cross-checks.ts';

/** The search takes this many times as long as the checks did, and goes on until it has met both minimums. */
const TIMES_THE_CHECKS = 3;
const MIN_MS = 5000;
const MIN_HUNKS = 3;
/** A run that takes this many times as long as the green one is in an endless loop. */
const HANG_FACTOR = 10;
const MIN_HANG_MS = 20_000;

export interface Place {
  path: string;
  line: number;
}

export interface Untested {
  untested: Place[];
  untestedNote?: string;
}

interface SourceHunk {
  place: Place;
  size: number;
  undone(): Edit[];
}

/** Undoes one source hunk at a time, the largest first, and lists those with which `suite` stays green. */
export async function findUntested(
  crossChecks: CrossChecks,
  suite: Suite,
  changes: Change[],
  { checksMs, deadline }: { checksMs: number; deadline: AbortSignal },
): Promise<Untested> {
  const hunks = sourceHunks(changes);
  // The proof has already undone an only hunk.
  if (hunks.length === 1) return { untested: [] };

  const timeUp = timeoutSignal(Math.max(MIN_MS, TIMES_THE_CHECKS * checksMs));
  const hangMs = Math.max(MIN_HANG_MS, HANG_FACTOR * suite.control.durationMs);
  const unnoticed = new Set<SourceHunk>();
  let tried = 0;
  for (const hunk of hunks.toSorted((a, b) => b.size - a.size)) {
    if (tried >= MIN_HUNKS && timeUp.aborted) break;
    try {
      const run = await withinTime(hangMs, deadline, (signal) => crossChecks.run(suite, hunk.undone(), signal));
      if (run?.passed) unnoticed.add(hunk);
    } catch (error) {
      if (deadline.aborted) break;
      throw error;
    }
    tried++;
  }
  const untested = hunks.filter((hunk) => unnoticed.has(hunk)).map(({ place }) => place);
  if (tried === hunks.length) return { untested };
  return {
    untested,
    untestedNote: `Time ran out with ${hunks.length - tried} of ${plural(hunks.length, 'hunk')} not tried.`,
  };
}

export function sourceHunks(changes: Change[]): SourceHunk[] {
  // No test run reads a type declaration.
  const files = changes.filter((change) => changesSource(change) && !/\.(?:d\.[cm]?ts|pyi)$/.test(change.name));
  return files.flatMap((change) => {
    const { name: path, before, after, codeHunks = [] } = change;
    const hunks = codeHunks
      .filter((hunk) => changesCode(path, hunk))
      .map((hunk) => ({
        place: { path, line: hunk.start + 1 },
        size: hunk.added.length + hunk.removed.length,
        undone: () => (before && after ? undo(change, [hunk]) : withoutCode(change)),
      }));
    return hunks.length ? hunks : { place: { path, line: 1 }, size: 0, undone: () => withoutCode(change) };
  });
}
