// Two sides that each add an entry at the same place in a list conflict in git, though both entries are simply wanted.
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, tryGit } from './git.ts';

const PROSE = /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:changelog|changes|history|news)(?:\.txt)?$/i;
const ENTRY_A_LINE = /(?:^|\/)(?:(?:AUTHORS|CONTRIBUTORS)(?:\.txt)?|\.[a-z]+ignore)$/;
const BULLET = /^\s*[-*+] +\S/;

/** A conflict in diff3 style, at a place where the common ancestor has no lines. */
const BOTH_ADDED =
  /^<{7} ours\r?\n((?:(?![<|=>]{7}).*\r?\n)*)\|{7} base\r?\n={7}\r?\n((?:(?![<|=>]{7}).*\r?\n)*)>{7} theirs\r?\n/gm;
const MARKER = /^[<|>]{7}/m;

/** Resolves and stages those of the `conflicts` in which both sides only add to a list. Returns the rest. */
export async function mergeLists(top: string, conflicts: string[]): Promise<string[]> {
  const rest = [];
  for (const file of conflicts) if (!(await mergeList(top, file))) rest.push(file);
  return rest;
}

async function mergeList(top: string, file: string): Promise<boolean> {
  const path = join(top, file);
  const isList = PROSE.test(file) || ENTRY_A_LINE.test(file);
  if (!isList || !lstatSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const asMerged = readFileSync(path);
  const { ok } = await tryGit(top, ['--literal-pathspecs', 'checkout', '--conflict=diff3', '--', file]);
  // latin1 keeps every byte, whatever the file's encoding.
  const joined = ok ? joinAdditions(file, readFileSync(path, 'latin1')) : undefined;
  writeFileSync(path, joined === undefined ? asMerged : Buffer.from(joined, 'latin1'));
  if (joined !== undefined) await git(top, ['update-index', '--', file]);
  return joined !== undefined;
}

/** The text with both sides of each conflict kept, or undefined unless all of them are additions to a list. */
export function joinAdditions(file: string, text: string): string | undefined {
  const joined = text.replace(BOTH_ADDED, (conflict, ours, theirs) => joinSides(file, ours, theirs) ?? conflict);
  return joined === text || MARKER.test(joined) ? undefined : joined;
}

function joinSides(file: string, ourText: string, theirText: string): string | undefined {
  const [ours, theirs] = [linesOf(ourText), linesOf(theirText)];
  // Both may begin alike, as with the heading of the next release, and end with a blank line.
  const differsAt = ours.findIndex((line, index) => line !== theirs[index]);
  const head = ours.splice(0, differsAt < 0 ? ours.length : differsAt);
  theirs.splice(0, head.length);
  const endsBlank = ours.at(-1)?.trim() === '' && ours.at(-1) === theirs.at(-1);
  const tail = endsBlank ? ours.splice(-1) : [];
  if (endsBlank) theirs.pop();
  const [first, second] = [entriesOf(file, ours), entriesOf(file, theirs)];
  if (!first || !second) return undefined;
  return [...head, ...first, ...second.filter((entry) => !first.includes(entry)), ...tail].join('');
}

/** Undefined when the lines are anything but whole entries whose order does not matter. */
function entriesOf(file: string, lines: string[]): string[] | undefined {
  // In an ignore file, a line with `!` undoes those before it.
  if (ENTRY_A_LINE.test(file)) return lines.some((line) => line.startsWith('!')) ? undefined : lines;
  const entries: string[] = [];
  for (const line of lines) {
    const continues = entries.length > 0 && /^\s/.test(line);
    if (!continues && !BULLET.test(line)) return undefined;
    entries.push(continues ? entries.pop() + line : line);
  }
  return entries;
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n/g) ?? [];
}
