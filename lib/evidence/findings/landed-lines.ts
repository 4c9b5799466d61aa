import { diffTree, LOCKFILE, type TreeRange } from '../../repo/diff.ts';
import { type Checkout, git } from '../../repo/git.ts';
import { type Finding, grouped } from './finding.ts';

type LinesByFile = Map<string, { added: Set<string>; removed: Set<string> }>;

/** A line that other work landed, and that is missing after a merge with it. */
export interface LostLine {
  /** The file and the line's text. */
  place: string;
  /** The file has a line that neither side wrote, which may stand for this one. */
  mayBeRewritten: boolean;
}

/** `range` goes from what has landed to its merge with the commit `work`. */
export async function lostLandedLines(checkout: Checkout, work: string, range: TreeRange): Promise<LostLine[]> {
  const fork = await git(checkout.top, ['merge-base', work, range.from]);
  const [landed, merged, repaired] = await Promise.all([
    changedLines(checkout, { ...range, from: fork, to: range.from }),
    changedLines(checkout, range),
    changedLines(checkout, { ...range, from: work }),
  ]);
  return [...landed].flatMap(([file, theirs]) => {
    const change = merged.get(file);
    const mayBeRewritten = [...(repaired.get(file)?.added ?? [])].some((line) => !theirs.added.has(line));
    return [...theirs.added]
      .filter((line) => change?.removed.has(line) && !change.added.has(line))
      .map((line) => ({ place: `${file}: ${line}`, mayBeRewritten }));
  });
}

/** Lines that were deleted with nothing in their place need a ruling. */
export function deletedLandedLines(lost: LostLine[]): Finding[] {
  const places = lost.filter(({ mayBeRewritten }) => !mayBeRewritten).map(({ place }) => place);
  return grouped('landed-lines-deleted', 'Lines that other tickets have landed were deleted', places);
}

async function changedLines(checkout: Checkout, range: TreeRange): Promise<LinesByFile> {
  const patch = await diffTree(checkout, range, ['--patch', '--unified=0']);
  const files: LinesByFile = new Map();
  for (const part of patch.split(/^diff --git /m)) {
    const [header = '', ...hunks] = part.split(/^@@.*\n/m);
    const file = /^(?:-{3} "?a|\+{3} "?b)\/(.*?)"?\t?$/m.exec(header)?.[1];
    if (!file || LOCKFILE.test(file)) continue;
    const lines = hunks.join('').split('\n');
    const marked = (sign: string) =>
      new Set(lines.flatMap((line) => (line.startsWith(sign) && line.slice(1).trim()) || []));
    files.set(file, { added: marked('+'), removed: marked('-') });
  }
  return files;
}
