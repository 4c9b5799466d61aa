// A recording holds the repository, its worktrees and its runs as they were after each line of a journal.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { JOURNAL_VERSION } from '../../../lib/runs/events.ts';
import { scriptAgent } from '../../support/agent.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import type { Script } from '../../support/script.ts';

/** Text, bytes in base64, or a folder, by path from the sandbox's base. */
type Files = Record<string, string | { base64: string } | { folder: true }>;

export interface Cut {
  /** Names the journal line that had just been written, as in `T-002 turn-ended 3-implementation/implement-1`. */
  line: string;
  /** What changed since the cut before. Null stands for a deleted path. */
  changes: Record<string, Files[string] | null>;
}

const FOLDERS = ['my projét', 'home/.local'];
const UNNEEDED = /\/(?:\.git\/hooks|prompt-\d+\.md)$/;

const fileOf = (format: number, name: string) => join(import.meta.dirname, `../journals-${format}/${name}.json.br`);

/** The first format in which `name` was recorded. */
export function oldestFormat(name: string): number {
  for (let format = 1; format <= JOURNAL_VERSION; format++) if (existsSync(fileOf(format, name))) return format;
  throw new Error(`There is no recording of ${name}.`);
}

export function readRecording(name: string, format = oldestFormat(name)): Cut[] {
  return JSON.parse(brotliDecompressSync(readFileSync(fileOf(format, name))).toString());
}

export function writeRecording(format: number, name: string, cuts: Cut[]) {
  mkdirSync(dirname(fileOf(format, name)), { recursive: true });
  writeFileSync(fileOf(format, name), brotliCompressSync(JSON.stringify(cuts)), { flag: 'wx' });
}

/** The texts that differ from one sandbox to the next. The hash is in the name of the fleet's worktree folder. */
function localTexts(box: Sandbox) {
  const hash = createHash('sha256').update(box.path('.git')).digest('hex').slice(0, 8);
  return Object.entries({ '<base>': box.base, '<hash>': hash, '<node>': process.execPath });
}

/** Reads the sandbox's files. git and agents may be at work meanwhile, as they may be at a kill. */
export function capture(box: Sandbox): Files {
  const texts = localTexts(box);
  const portable = (text: string) => texts.reduce((result, [name, local]) => result.replaceAll(local, name), text);
  const files: Files = {};
  const read = (path: string, isFolder: boolean) => {
    if (UNNEEDED.test(path)) return;
    try {
      if (isFolder) {
        const entries = readdirSync(join(box.base, path), { withFileTypes: true });
        files[portable(path)] = { folder: true };
        // Objects come last, so that every ref and index that was read finds its own.
        entries.sort((a, b) => Number(a.name === 'objects') - Number(b.name === 'objects'));
        for (const entry of entries) read(`${path}/${entry.name}`, entry.isDirectory());
      } else {
        const bytes = readFileSync(join(box.base, path));
        files[portable(path)] = isUtf8(bytes) ? portable(bytes.toString()) : { base64: bytes.toString('base64') };
      }
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
    }
  };
  for (const folder of FOLDERS) read(folder, true);
  return files;
}

/** Gives the sandbox the files of the last of `cuts`, in place of its own. */
export function restore(box: Sandbox, cuts: Cut[]) {
  const texts = localTexts(box);
  const local = (text: string) => texts.reduce((result, [name, value]) => result.replaceAll(name, value), text);
  for (const folder of FOLDERS) rmSync(join(box.base, folder), { recursive: true, force: true });
  const files: Cut['changes'] = Object.assign({}, ...cuts.map(({ changes }) => changes));
  for (const [name, content] of Object.entries(files)) {
    if (content === null) continue;
    const path = join(box.base, local(name));
    if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'string') writeFileSync(path, local(content));
    else if ('base64' in content) writeFileSync(path, content.base64, 'base64');
    else mkdirSync(path, { recursive: true });
  }
}

/** Names the scripted agent in the user's config, so that no path of it gets into the repository. */
export function scriptUsersAgent(box: Sandbox, script?: Script, userSettings = {}) {
  const configure = (settings: object) => {
    mkdirSync(join(box.env.XDG_CONFIG_HOME, 'lemnos'), { recursive: true });
    writeFileSync(
      join(box.env.XDG_CONFIG_HOME, 'lemnos/config.json'),
      JSON.stringify({ ...settings, ...userSettings }),
    );
  };
  return scriptAgent({ base: box.base, configure }, script);
}
