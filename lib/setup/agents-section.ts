import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { findShippedAsset } from '../base/assets.ts';
import { UsageError } from '../base/errors.ts';
import { writeAtomic } from '../base/files.ts';
import { hasStrayMarker, withoutSection, withSection } from '../base/marked-section.ts';

const MARKERS = { start: 'lemnos:start', end: 'lemnos:end', note: '(`lemnos init --agents-md` rewrites this section)' };

/** The file is handled as bytes, so that the user's text comes back exactly, whatever its encoding. */
const BYTES = 'latin1';

/** Throws unless Lemnos's section of an AGENTS.md can be told from the user's text. */
export function checkSection(path: string): void {
  read(path);
}

/** Adds the section at the end, or renews it where it is. Returns false when it was up to date. */
export async function addSection(path: string): Promise<boolean> {
  const text = read(path);
  const body = Buffer.from(findShippedAsset('templates', 'agents-section')?.text ?? '').toString(BYTES);
  const wanted = withSection(text, MARKERS, body);
  if (wanted === text) return false;
  await writeAtomic(path, Buffer.from(wanted, BYTES));
  return true;
}

/** Removes the section, and the file too if it held nothing else. Returns false when there was no section. */
export async function removeSection(path: string): Promise<boolean> {
  const text = read(path);
  const rest = withoutSection(text, MARKERS);
  if (rest === text) return false;
  if (rest || lstatSync(path).isSymbolicLink()) await writeAtomic(path, Buffer.from(rest, BYTES));
  else await rm(path);
  return true;
}

/** An AGENTS.md without Lemnos's section. */
export function usersText(text: string): string {
  return withoutSection(text, MARKERS);
}

function read(path: string): string {
  const text = existsSync(path) ? readFileSync(path, BYTES) : '';
  if (hasStrayMarker(text, MARKERS)) {
    throw new UsageError(
      'damaged-section',
      `${path} must have one lemnos:start line and then one lemnos:end line. Restore them, or delete the section.`,
    );
  }
  return text;
}
