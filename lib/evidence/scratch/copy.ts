import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, join, posix, resolve } from 'node:path';
import { type Checkout, type GitOptions, git, nulSeparated, revision } from '../../repo/git.ts';
import type { Edit } from '../changes/edits.ts';
import { isolatingEnvironment, type Relocation } from './dependencies.ts';
import { withScratchFolder } from './folders.ts';

/** A sparse checkout would leave files out of the copy, and a split index would write into the user's repository. */
const ISOLATED = ['core.sparseCheckout=false', 'core.splitIndex=false'];

/** Marks the build folders of CMake and Cargo, which track their inputs and so are safe to keep from run to run. */
const BUILD_MARKERS = ['*CMakeCache.txt', '*.rustc_info.json'];

/** A folder that can hold any variant of a tree. It reads the user's objects and filters, and writes only to itself. */
export class ScratchCopy {
  /** Stands for the top of the user's working tree. */
  readonly top: string;
  /** Stands for the project's root. */
  readonly root: string;
  readonly relocation: Relocation;
  readonly #folder: string;
  readonly #checkout: Checkout;
  readonly #tree: string;
  readonly #signal: AbortSignal;

  private constructor(folder: string, checkout: Checkout, tree: string, signal: AbortSignal) {
    this.top = join(folder, 'tree', basename(checkout.top));
    this.root = resolve(join(this.top, checkout.prefix));
    this.relocation = { from: checkout.top, to: this.top };
    this.#folder = folder;
    this.#checkout = checkout;
    this.#tree = tree;
    this.#signal = signal;
  }

  /** Gives `work` a copy for variants of `tree`, with no files in it yet, and removes the copy afterwards. */
  static use<T>(
    checkout: Checkout,
    tree: string,
    signal: AbortSignal,
    work: (copy: ScratchCopy) => Promise<T>,
  ): Promise<T> {
    return withScratchFolder(async (folder) => {
      const copy = new ScratchCopy(folder, checkout, tree, signal);
      await copy.#init();
      return work(copy);
    });
  }

  /** Makes the variables that keep a check inside the copy. Call it once. */
  environment(): Promise<Record<string, string>> {
    return isolatingEnvironment(this.#folder, this.root, this.relocation);
  }

  /** What the user's working tree has and the git tree has not. A whole folder is one entry, and ends in a slash. */
  async untracked(): Promise<string[]> {
    const args = ['ls-files', '--others', '--directory', '--no-empty-directory', '-z'];
    return nulSeparated(await this.#git('whole', args, {}, this.#checkout.top));
  }

  async submodules(): Promise<string[]> {
    return submodulesAmong(await this.#git('whole', ['ls-files', '--stage', '-z']));
  }

  /** The tree under review, with `edits` made to it. */
  async treeWith(edits: Edit[]): Promise<string> {
    if (edits.length === 0) return this.#tree;
    const store = (input: string) => this.#git('draft', ['hash-object', '-w', '--stdin'], { input });
    let input = '';
    for (const { path, mode, blob, text } of edits) {
      const id = blob ?? (text === undefined ? undefined : await store(text));
      input += `${id ? `${mode} ${id}` : `0 ${'0'.repeat(this.#tree.length)}`}\t${path}\0`;
    }
    await copyFile(this.#index('whole'), this.#index('draft'));
    await this.#git('draft', ['update-index', '-z', '--index-info'], { input });
    return this.#git('draft', ['write-tree']);
  }

  /** Makes the folder hold `tree` and the paths in `keep`. What an earlier run generated goes, since it may be stale. */
  async checkOut(tree: string, keep: string[]): Promise<void> {
    await this.#git('current', ['read-tree', '--reset', '-u', tree]);
    const markers = nulSeparated(await this.#git('current', ['ls-files', '--others', '-z', '--', ...BUILD_MARKERS]));
    const kept = [...keep, ...markers.map(posix.dirname).filter((folder) => folder !== '.')];
    const patterns = kept.map((path) => `--exclude=/${path.replace(/\/$/, '').replace(/[\\*?[ ]/g, '\\$&')}`);
    await this.#git('current', ['clean', '--quiet', '-ffdx', ...patterns]);
    await copyFile(this.#index('current'), join(this.top, '.git/index'));
  }

  /** The copy is a repository of its own, so that a test which runs git finds one, and not the user's. */
  async #init(): Promise<void> {
    const { top, commonDir } = this.#checkout;
    const [gitDir, shallow] = [join(this.top, '.git'), join(commonDir, 'shallow')];
    await mkdir(this.top, { recursive: true });
    await git(this.top, ['init', '--quiet', '--template=', objectFormatOf(this.#tree)]);
    await writeFile(join(gitDir, 'objects/info/alternates'), `${join(commonDir, 'objects')}\n`);
    const head = await revision(top, 'HEAD');
    if (head) await writeFile(join(gitDir, 'HEAD'), `${head}\n`);
    if (existsSync(shallow)) await copyFile(shallow, join(gitDir, 'shallow'));
    await this.#git('whole', ['read-tree', this.#tree]);
  }

  #index(name: string): string {
    return join(this.#folder, `${name}.index`);
  }

  #git(index: 'whole' | 'draft' | 'current', args: string[], options: GitOptions = {}, workTree = this.top) {
    const env = {
      GIT_DIR: this.#checkout.gitDir,
      GIT_WORK_TREE: workTree,
      GIT_INDEX_FILE: this.#index(index),
      GIT_OBJECT_DIRECTORY: join(this.top, '.git/objects'),
    };
    return git(workTree, args, { ...options, env, settings: ISOLATED, signal: this.#signal });
  }
}

/** The option of `git init` for a repository that can hold the object `id`. */
export function objectFormatOf(id: string): string {
  return `--object-format=${id.length > 40 ? 'sha256' : 'sha1'}`;
}

/** The paths of the submodules in the output of `git ls-files --stage -z`. */
export function submodulesAmong(listing: string): string[] {
  return nulSeparated(listing).flatMap((entry) => /^160000 .*?\t(.+)/s.exec(entry)?.[1] ?? []);
}
