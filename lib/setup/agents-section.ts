import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { findShippedAsset } from '../base/assets.ts';
import { UsageError } from '../base/errors.ts';
import { writeAtomic } from '../base/files.ts';

const START = '<!-- lemnos:start (`lemnos init --agents-md` rewrites this section) -->';
const END = '<!-- lemnos:end -->';

/** The file is handled as bytes, so that the user's text comes back exactly, whatever its encoding. */
const BYTES = 'latin1';

interface Parts {
  before: string;
  section: string;
  after: string;
  newline: string;
}

/** Throws unless the section can be told from the user's text. */
export function checkSection(path: string): void {
  split(path);
}

/** Adds the section at the end, or renews it where it is. False when it was up to date. */
export async function addSection(path: string): Promise<boolean> {
  const { before, section, after, newline } = split(path);
  const body = Buffer.from(findShippedAsset('templates', 'agents-section')?.text ?? '').toString(BYTES);
  const wanted = `${START}\n${body}${END}\n`.replaceAll('\n', newline);
  if (section === wanted) return false;
  const gap = before && !section ? newline : '';
  await writeAtomic(path, Buffer.from(before + gap + wanted + after, BYTES));
  return true;
}

/** Takes out the section and the line break put before it, and a file that held nothing else. False when there was none. */
export async function removeSection(path: string): Promise<boolean> {
  const { before, section, after } = split(path);
  if (!section) return false;
  const rest = before.replace(after ? /(?<=\n)\r?\n$/ : /\r?\n$/, '') + after;
  if (rest || lstatSync(path).isSymbolicLink()) await writeAtomic(path, Buffer.from(rest, BYTES));
  else await rm(path);
  return true;
}

function split(path: string): Parts {
  const text = existsSync(path) ? readFileSync(path, BYTES) : '';
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const [start, end, extra] = text.matchAll(/^<!-- lemnos:(start|end)\b.*-->\r?$\n?/gm);
  if (!start) return { before: text, section: '', after: '', newline };
  if (start[1] !== 'start' || end?.[1] !== 'end' || extra) {
    throw new UsageError(
      'damaged-section',
      `${path} must have one lemnos:start line and then one lemnos:end line. Restore them, or delete the section.`,
    );
  }
  const stop = end.index + end[0].length;
  return {
    before: text.slice(0, start.index),
    section: text.slice(start.index, stop),
    after: text.slice(stop),
    newline,
  };
}
