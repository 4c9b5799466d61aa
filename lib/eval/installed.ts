// Installed packages are copied into a case's repository. A link would lead back to the user's checkout, which holds
// the fix, and would let an agent write there.

import { constants, existsSync, realpathSync, statSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, readlink, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { parse } from 'jsonc-parser';
import { portablePath, readText } from '../base/files.ts';
import { settleAll } from '../base/settle-all.ts';
import { roleOf } from '../evidence/changes/roles.ts';
import { type Relocation, relocate } from '../evidence/scratch/dependencies.ts';
import { copyPaths, sortIgnored } from '../evidence/scratch/ignored-files.ts';
import { type Checkout, git, nulSeparated } from '../repo/git.ts';
import { isInside } from '../sandbox/paths.ts';

/** Caches and generated code, which were made from the checkout's source. The dot folders that hold packages stay. */
const GENERATED = /(?:^|\/)(?:__pycache__|node_modules\/\.(?!(?:bin|pnpm|store|bun|deno)$)[^/]+)$/;
/** Launchers and editable installs, which name the checkout by its full path. */
const NAMES_CHECKOUT = /\/\.?bin\/[^/]+$|\.(?:pth|egg-link)$|\/(?:__editable__[^/]*|direct_url\.json|pyvenv\.cfg)$/;
const INSTALLED_NAME = /^(?:.*\/)?(?:node_modules|site-packages)\/(.+)$/;

/** What the user has installed in the checkout. All paths are from its top. */
export interface Installed {
  top: string;
  /** Each `node_modules` and Python environment. */
  folders: string[];
  /** Each `_version.py` that an install has generated. Other ignored files may hold the fix in built form. */
  versionFiles: string[];
  /** Where the source of each of the project's own packages lies, by the name that it is installed under. */
  ownPackages: Map<string, string>;
}

export async function findInstalled({ top }: Checkout): Promise<Installed> {
  const list = async (...args: string[]) => nulSeparated(await git(top, ['ls-files', '-z', ...args]));
  const { dependencies, files } = sortIgnored(top, await list('--others', '--directory', '--no-empty-directory'));
  const tracked = await list('--', '*package.json', '*.py');
  const folders = dependencies.map((path) => path.replace(/\/$/, ''));
  const versionFiles = files.filter((path) => posix.basename(path) === '_version.py');
  return {
    top,
    folders,
    versionFiles,
    ownPackages: new Map([...nodePackages(top, tracked), ...pythonPackages(tracked)]),
  };
}

function nodePackages(top: string, files: string[]): [string, string][] {
  return files.flatMap((file) => {
    const folder = posix.dirname(file);
    if (posix.basename(file) !== 'package.json' || roleOf(posix.join(folder, 'index.js')) !== 'source') return [];
    const name = parse(readText(join(top, file)) ?? '')?.name;
    return typeof name === 'string' ? [[name, folder] as [string, string]] : [];
  });
}

function pythonPackages(files: string[]): [string, string][] {
  const known = new Set(files);
  const isOutermost = (path: string) => !known.has(posix.join(posix.dirname(path), '__init__.py'));
  return files
    .filter((file) => roleOf(file) === 'source' && /\/__init__\.py$|^(?:src\/)?\w+\.py$/.test(file))
    .map((file) => file.replace(/\/__init__\.py$/, ''))
    .filter(isOutermost)
    .map((path) => [posix.basename(path), path]);
}

/**
 * Copies the installed packages into the working tree at `to`. Workspace links and editable installs then lead to the
 * source in that tree. So does an installed release of the project itself, which may hold the fix.
 */
export async function copyInstalled(installed: Installed, to: string, signal: AbortSignal): Promise<void> {
  const { top, folders, versionFiles, ownPackages } = installed;
  const checkout = { from: top, to };
  const hasParent = (path: string) => existsSync(dirname(join(to, path)));
  await copyPaths(versionFiles.filter(hasParent), checkout, signal);
  // An installed folder may itself be a link to somewhere else.
  const copies = folders
    .filter(hasParent)
    .map((folder) => ({ from: realpathSync(join(top, folder)), to: join(to, folder) }));

  const link = (target: string, path: string) =>
    symlink(isInside(target, to) ? relative(dirname(path), target) : target, path);

  async function copyFolder(source: string, copy: string): Promise<void> {
    signal.throwIfAborted();
    await mkdir(copy, { recursive: true });
    const entries = await readdir(source, { withFileTypes: true });
    await settleAll(
      entries.map(async (entry) => {
        const [original, path] = [join(source, entry.name), join(copy, entry.name)];
        const name = portablePath(to, path);
        const own = ownPackages.get(INSTALLED_NAME.exec(name)?.[1] ?? '');
        if (own !== undefined) await link(join(to, own), path);
        else if (entry.isSymbolicLink())
          await link(moved(resolve(source, await readlink(original)), [...copies, checkout]), path);
        else if (entry.isDirectory() && !GENERATED.test(name)) await copyFolder(original, path);
        else if (entry.isFile() && NAMES_CHECKOUT.test(name)) await copyRelocated(original, path, checkout);
        else if (entry.isFile()) await copyFile(original, path, constants.COPYFILE_FICLONE);
      }),
    );
  }
  for (const copy of copies) await copyFolder(copy.from, copy.to);
}

async function copyRelocated(original: string, copy: string, checkout: Relocation): Promise<void> {
  const bytes = await readFile(original);
  const isText = bytes.includes(checkout.from) && !bytes.includes(0);
  const rewrite = (text: string) => relocate(text.replaceAll(checkout.from + sep, checkout.to + sep), checkout);
  await writeFile(copy, isText ? rewrite(bytes.toString()) : bytes, { mode: statSync(original).mode });
}

function moved(path: string, relocations: Relocation[]): string {
  const relocation = relocations.find(({ from }) => isInside(path, from));
  return relocation ? join(relocation.to, relative(relocation.from, path)) : path;
}
