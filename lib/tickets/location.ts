import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { loadConfig } from '../base/config.ts';
import { UsageError } from '../base/errors.ts';
import { listFolder, portablePath, readText } from '../base/files.ts';
import { ancestors, findWorkingTree, KNOWN_STORES, type Project } from '../base/project.ts';

const [DEFAULT_STORE] = KNOWN_STORES;

export interface Location {
  /** The project's folder in the main checkout. Paths in tickets start here. */
  root: string;
  /** The path from `root` to the documents: empty, unless a package uses the store of its monorepo. */
  subfolder: string;
  /** The name of the ticket project. */
  name: string;
  /** The folder where the ticket project's files are, or will be. */
  folder: string;
}

/** Finds a ticket project. Every worktree of a repository gets the store in the main checkout. */
export function locate(project: Project, name: string | undefined, warn: (message: string) => void): Location {
  const tree = findWorkingTree(project.root);
  const top = tree?.top ?? project.root;
  const mainTop = tree ? mainCheckout(top, tree.gitDir) : top;
  const start = join(mainTop, relative(top, project.root));
  const settings = (start === project.root ? project.config : loadConfig(start)).tickets;
  const candidates = ancestors(start)
    .filter((folder) => folder.length >= mainTop.length)
    .flatMap((root) => KNOWN_STORES.map((store) => ({ root, store: join(root, store) })));
  const existing = settings.root ? undefined : candidates.find(({ store }) => existsSync(store));
  const { root, store } = existing ?? { root: start, store: resolve(start, settings.root ?? DEFAULT_STORE) };
  const safeName = folderName(name ?? settings.project ?? defaultProject(store, basename(mainTop), warn));
  const others = name === undefined || existsSync(join(store, safeName)) ? [] : projectsIn(store);
  if (others.length)
    warn(`The project ${safeName} is new. There ${others.length > 1 ? 'are' : 'is'} already: ${others.join(', ')}.`);
  return { root, subfolder: portablePath(root, start), name: safeName, folder: join(store, safeName) };
}

export function projectsIn(store: string): string[] {
  const isFolder = (name: string) => statSync(join(store, name), { throwIfNoEntry: false })?.isDirectory();
  return listFolder(store).filter((name) => !name.startsWith('.') && isFolder(name));
}

function defaultProject(store: string, repository: string, warn: (message: string) => void): string {
  const projects = projectsIn(store);
  if (projects.length > 1 && !projects.includes(repository)) {
    warn(`Using the new project ${repository}. To use another, name the project: ${projects.join(', ')}.`);
  }
  return projects.length === 1 ? (projects[0] as string) : repository;
}

function folderName(project: string): string {
  const name = project.trim().replace(/[/\\:]/g, '_');
  if (/^\.*$|\p{Cc}/u.test(name) || Buffer.byteLength(name) > 200) {
    const shown = JSON.stringify(project);
    throw new UsageError('bad-project', `${shown} cannot name a project. Use a short name, such as "shop".`);
  }
  return name;
}

/** Finds the main checkout from git's own files, because starting git would cost more than a whole ticket command. */
function mainCheckout(top: string, gitFolder: string): string {
  const pointer = readText(join(gitFolder, 'commondir'));
  if (!pointer) return top;
  const common = resolve(gitFolder, pointer.trim());
  if (basename(common) === '.git') return dirname(common);
  // A submodule names its checkout; a bare repository has none, and holds the store itself.
  return resolve(common, /^\s*worktree = (.+)$/m.exec(readText(join(common, 'config')) ?? '')?.[1] ?? '.');
}
