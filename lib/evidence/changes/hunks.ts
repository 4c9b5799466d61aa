import { diffArrays } from 'diff';

/** A file that differs by more lines than this is one hunk, since a diff takes time with their square. */
const MAX_EDITED_LINES = 2000;
const NO_WORDS = /^\W*$/;

export interface Hunk {
  /** The index of its first line in the new text. */
  start: number;
  removed: string[];
  added: string[];
}

/** Changes that only blank lines and brackets keep apart are one hunk, since neither would parse alone. */
export function hunksBetween(before: string, after: string): Hunk[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const trimmed = (lines: string[]) => lines.map((line) => line.trimEnd());
  const parts = diffArrays(trimmed(oldLines), trimmed(newLines), { maxEditLength: MAX_EDITED_LINES });
  if (!parts) return [{ start: 0, removed: oldLines, added: newLines }];

  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  let [oldAt, newAt] = [0, 0];
  for (const [index, { added, removed, count, value }] of parts.entries()) {
    const isBridge = index < parts.length - 1 && value.every((line) => NO_WORDS.test(line));
    if (!added && !removed && !isBridge) open = undefined;
    if ((added || removed) && !open) {
      open = { start: newAt, removed: [], added: [] };
      hunks.push(open);
    }
    const [oldEnd, newEnd] = [added ? oldAt : oldAt + count, removed ? newAt : newAt + count];
    if (open) open.removed = open.removed.concat(oldLines.slice(oldAt, oldEnd));
    if (open) open.added = open.added.concat(newLines.slice(newAt, newEnd));
    [oldAt, newAt] = [oldEnd, newEnd];
  }
  return hunks;
}

/** `text` as it would be without `hunks`, which are in the order of the file. */
export function undoHunks(text: string, hunks: Hunk[]): string {
  const undo = (lines: string[], { start, added, removed }: Hunk) =>
    lines.slice(0, start).concat(removed, lines.slice(start + added.length));
  return hunks.reduceRight(undo, linesOf(text)).join('\n');
}

function linesOf(text: string): string[] {
  return text ? text.split('\n') : [];
}

const COMMENTS = [
  { files: /\.(?:py|rb|sh|ya?ml|toml|ini|cfg|cmake)$|(?:akefile|CMakeLists\.txt|ignore)$/, line: /^#(?!!)/ },
  {
    files: /\.(?:[cm]?[jt]sx?|jsonc?|rs|go|java|kts?|cs|swift|php|scala|dart|[ch](?:c|pp|xx)?)$/,
    line: /^(?:\/\/(?!go:)|\/\*(?!.*\*\/.)|\*\/$|\*$|\* (?!.*;$))/,
  },
];

/** Whether a hunk changes more than comments and blank lines. */
export function changesCode(name: string, { removed, added }: Hunk): boolean {
  const comment = COMMENTS.find(({ files }) => files.test(name))?.line;
  const isCode = (line: string) => line.trim() !== '' && !comment?.test(line.trim());
  const opensOrCloses = (lines: string[]) => lines.join().split('/*').length !== lines.join().split('*/').length;
  return [removed, added].some((lines) => lines.some(isCode) || opensOrCloses(lines));
}
