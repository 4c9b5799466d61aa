import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { link, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, posix, relative, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode, UsageError } from './errors.ts';

export const MAX_TEXT_BYTES = 1024 * 1024;

/** `readRaw`, or a function that stands in for it. */
export type FileReader = (path: string, maxBytes?: number) => string | undefined;

/** The file exactly as saved, BOM and line endings included, or undefined when it is missing. */
export function readRaw(path: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) return undefined;
  if (size > maxBytes) {
    throw new UsageError('too-large', `${path} has ${size} bytes, over the limit of ${maxBytes}. Shorten or split it.`);
  }
  return readFileSync(path, 'utf8');
}

/** The file as clean text, or undefined when it is missing. */
export function readText(path: string, maxBytes?: number): string | undefined {
  const raw = readRaw(path, maxBytes);
  return raw === undefined ? undefined : cleanText(raw);
}

/** Removes a BOM, and turns every line ending into LF. */
export function cleanText(raw: string): string {
  return raw.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

/** Text to add to a file, with CRLF if the file has it. */
export function withLineEndingsOf(raw: string, text: string): string {
  return raw.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
}

/** The names in a folder, sorted; none when it is missing. */
export function listFolder(path: string): string[] {
  try {
    return readdirSync(path).sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

/** Replaces the file whole or not at all. */
export async function writeAtomic(path: string, content: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content);
}

/** Creates the file whole or not at all, and fails with EEXIST rather than replace one. */
export async function createNew(path: string, content: string): Promise<void> {
  const draft = join(dirname(path), `.${basename(path)}.tmp-${randomUUID()}`);
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(draft, content, { flush: true });
    await link(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Runs `work` in a new temporary folder, and removes that afterwards. `purpose` goes into its name. */
export async function withTempFolder<T>(purpose: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), `lemnos-${purpose}-`));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

/** Makes a folder that git ignores, without touching the user's own .gitignore. */
export function ensureIgnoredFolder(path: string): string {
  mkdirSync(path, { recursive: true });
  const ignore = join(path, '.gitignore');
  if (!statSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, '*\n');
  return path;
}

/** A relative path with forward slashes, as documents, git and messages spell it on every system. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).split(sep).join('/');
}

/** Whether a portable path is one of `roots`, or lies in one. */
export function isUnder(roots: string[], path: string): boolean {
  return roots.some((root) => posix.join(path, '/').startsWith(posix.join(root, '/')));
}
