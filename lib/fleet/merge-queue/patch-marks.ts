// Reduces patches to marks by which a change is recognised in other commits, whatever else those commits change.

/** One file's part of a commit. */
export interface FileMarks {
  path: string;
  isNew: boolean;
  /** What shows that the change was made. Each piece of it has several marks, any of which will do. */
  pieces: string[][];
  /** Every mark that the change leaves. */
  made: string[];
  /** The marks of the changes that this one undoes. */
  undone: string[];
}

const COMMIT = /^[0-9a-f]{40,64}$/;
const HEADER = 'diff --git ';

/** The arguments of the git command whose output `readMarks` reads. It takes commits on its input. */
export const PATCH_COMMAND = ['diff-tree', '--stdin', '--root', '-r', '--patch', '--unified=1', '--full-index'];

export function readMarks(output: string): Map<string, FileMarks[]> {
  const patches = new Map<string, string[][]>();
  let files: string[][] = [];
  for (const line of output.split('\n')) {
    if (COMMIT.test(line)) {
      files = [];
      patches.set(line, files);
    } else if (line.startsWith(HEADER)) files.push([line]);
    else files.at(-1)?.push(line);
  }
  return new Map([...patches].map(([commit, each]) => [commit, each.map(marksOf)]));
}

function marksOf([header = '', ...lines]: string[]): FileMarks {
  const names = header.slice(HEADER.length);
  const name = names.slice(0, (names.length - 1) / 2);
  const path = (name.startsWith('"') ? name.slice(1, -1).replace(/\\(["\\])/g, '$1') : name).slice('a/'.length);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const [heading, hunks] = firstHunk < 0 ? [lines, []] : [lines.slice(0, firstHunk), lines.slice(firstHunk)];
  const field = (label: string) => heading.find((line) => line.startsWith(label))?.slice(label.length);
  const [before = field('old mode '), after = field('new mode ')] = field('index ')?.split(/\.\.| /) ?? [];

  const [added, removed] = [changedLines(hunks, '+'), changedLines(hunks, '-')];
  const marks = (sign: string, { text, previous, next }: Line) =>
    [`${previous}\n${text}\n`, `\n${text}\n${next}`].map((place) => `${path}\n${sign}${place}`);
  const all = (sign: string, some: Line[]) => some.flatMap((line) => marks(sign, line));
  const blob = (id: string | undefined) => `${path}\n=${id}`;
  const notIn = (some: Line[], others: Line[]) => {
    const texts = new Set(others.map(({ text }) => text));
    return some.filter(({ text }) => !texts.has(text));
  };
  // Any other edit of a line removes it too, so removals count only where nothing was added.
  const pieces = [
    notIn(added, removed).map((line) => marks('+', line)),
    field('deleted file') ? [] : notIn(removed, added).map((line) => marks('-', line)),
  ].find(({ length }) => length > 0) ?? [[blob(after)]];
  return {
    path,
    isNew: field('new file') !== undefined && added.length > 0,
    pieces,
    made: [blob(after), ...all('+', added), ...all('-', removed)],
    undone: [blob(before), ...all('-', added), ...all('+', removed)],
  };
}

/** A line with its neighbours, which tell it from the same words elsewhere in the file. */
interface Line {
  text: string;
  previous: string;
  next: string;
}

/** The added or the removed lines that hold a word, without what a formatter would change. */
function changedLines(hunks: string[], sign: '+' | '-'): Line[] {
  const side = hunks.filter((line) => [sign, ' ', '@'].includes(line.charAt(0)));
  const texts = side.map((line) => (line.startsWith('@') ? '@' : line.slice(1).replace(/[\s'"`;,]/g, '')));
  return texts.flatMap((text, index) =>
    side[index]?.startsWith(sign) && /[\p{L}\p{N}]/u.test(text)
      ? { text, previous: texts[index - 1] ?? '@', next: texts[index + 1] ?? '@' }
      : [],
  );
}
