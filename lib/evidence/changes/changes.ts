import { isUtf8 } from 'node:buffer';
import { diffTree, fromDirectory, LOCKFILE, type TreeRange } from '../../repo/diff.ts';
import { type Checkout, git, nulSeparated } from '../../repo/git.ts';
import { changesCode, type Hunk, hunksBetween } from './hunks.ts';
import { splitInlineTests } from './inline-tests.ts';
import { type Role, roleOf } from './roles.ts';

const MAX_FILE_BYTES = 2 * 1024 * 1024;
const MAX_TOTAL_BYTES = 40 * 1024 * 1024;
const SUBMODULE = '160000';

/** A file as one tree has it. */
export interface Version {
  /** From the top of the repository. */
  path: string;
  mode: string;
  blob: string;
  size: number;
  /** Absent for a binary file, a very large one, a link or a lockfile. */
  text?: string;
}

export interface Change {
  /** The path from the project's root, as people and test runners know it. */
  name: string;
  role: Role;
  before?: Version;
  after?: Version;
  /** The hunks outside of tests. Absent when the file cannot be read as text. */
  codeHunks?: Hunk[];
  /** The hunks of a test file, or of the tests inside a source file. */
  testHunks: Hunk[];
}

/** `checkScripts` are the files that the checks' commands run, which count as settings wherever they lie. */
export async function readChanges(checkout: Checkout, range: TreeRange, checkScripts: string[]): Promise<Change[]> {
  const nameOf = ({ path }: Version) => fromDirectory(checkout, path);
  const roleFor = (version: Version): Role => {
    const role = roleOf(nameOf(version));
    return version.mode === SUBMODULE || (role !== 'test' && checkScripts.includes(nameOf(version)))
      ? 'settings'
      : role;
  };
  const describe = (file: Version, before?: Version, after?: Version) =>
    withHunks({ name: nameOf(file), role: roleFor(file), before, after, testHunks: [] });

  const pairs = await listPairs(checkout, range);
  await readContents(
    checkout,
    pairs.flat().filter((version) => version !== undefined),
  );
  return pairs.flatMap(([before, after]) => {
    if (before && after && roleFor(before) === roleFor(after)) return describe(after, before, after);
    return [...(before ? [describe(before, before)] : []), ...(after ? [describe(after, undefined, after)] : [])];
  });
}

/** Whether a change may alter what the program does, which one to comments or inline tests alone does not. */
export function changesSource({ name, role, codeHunks, before, after }: Change): boolean {
  if (role !== 'source') return false;
  if (!codeHunks || (before && after && before.mode !== after.mode)) return true;
  return codeHunks.some((hunk) => changesCode(name, hunk));
}

export function changesTests({ name, role, testHunks, before, after }: Change): boolean {
  const isOpaque = role === 'test' && (testHunks.length === 0 || before?.path !== after?.path);
  return isOpaque || testHunks.some((hunk) => changesCode(name, hunk));
}

export function addedLines({ codeHunks = [], testHunks }: Change): string[] {
  return [...codeHunks, ...testHunks].flatMap(({ added }) => added);
}

export function removedLines({ codeHunks = [], testHunks }: Change): string[] {
  return [...codeHunks, ...testHunks].flatMap(({ removed }) => removed);
}

function withHunks(change: Change): Change {
  const [before, after] = [change.before, change.after].map((version) => (version ? version.text : ''));
  if (before === undefined || after === undefined) return change;
  if (change.role === 'test') return { ...change, codeHunks: [], testHunks: hunksBetween(before, after) };
  const [old, current] = [splitInlineTests(change.name, before), splitInlineTests(change.name, after)];
  return {
    ...change,
    codeHunks: hunksBetween(old.code, current.code),
    testHunks: hunksBetween(old.tests, current.tests),
  };
}

async function listPairs(checkout: Checkout, range: TreeRange): Promise<(Version | undefined)[][]> {
  const fields = nulSeparated(await diffTree(checkout, range, ['--raw', '-z', '--find-renames']));
  const version = (path = '', mode = '', blob = '') => (Number(mode) ? { path, mode, blob, size: 0 } : undefined);
  const pairs = [];
  while (fields.length) {
    const [oldMode, newMode, oldBlob, newBlob, status] = fields.shift()?.slice(1).split(' ') ?? [];
    const oldPath = fields.shift();
    const newPath = status?.startsWith('R') ? fields.shift() : oldPath;
    pairs.push([version(oldPath, oldMode, oldBlob), version(newPath, newMode, newBlob)]);
  }
  return pairs;
}

/** Fills in the size and the text of each version. */
async function readContents({ top }: Checkout, versions: Version[]): Promise<void> {
  const catFile = (format: string, wanted: Version[]) =>
    git(top, ['cat-file', format], { input: wanted.map(({ blob }) => `${blob}\n`).join(''), encoding: 'latin1' });
  const files = versions.filter(({ mode }) => mode.startsWith('100'));
  const sizes = (await catFile('--batch-check=%(objectsize)', files)).split('\n');
  for (const [index, file] of files.entries()) file.size = Number(sizes[index]) || 0;

  let room = MAX_TOTAL_BYTES;
  const readable = files
    .filter(({ path, size }) => size <= MAX_FILE_BYTES && !LOCKFILE.test(path))
    .toSorted((a, b) => a.size - b.size)
    .filter(({ size }) => {
      room -= size;
      return room >= 0;
    });
  const output = Buffer.from(await catFile('--batch', readable), 'latin1');
  let at = 0;
  for (const file of readable) {
    const start = output.indexOf('\n', at) + 1;
    const bytes = output.subarray(start, start + file.size);
    if (isUtf8(bytes) && !bytes.includes(0)) file.text = bytes.toString();
    at = start + file.size + 1;
  }
}
