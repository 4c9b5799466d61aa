import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { type FileReader, listFolder, portablePath, readRaw } from '../base/files.ts';
import { splitFrontMatter } from '../base/front-matter.ts';
import { type Dependencies, resolveDependencies } from './dependencies.ts';
import { type Feature, isFeatureName, parseFeature } from './feature.ts';
import {
  archivePath,
  byName,
  FEATURE_FOLDER,
  type Named,
  OLD_TASK_FOLDER,
  PLAN_FOLDER,
  parseName,
  TASK_FOLDER,
} from './names.ts';
import { type Plan, parsePlan } from './plan.ts';
import { matchExactly, pickOne } from './references.ts';
import { parseTask, type Task } from './task.ts';

export const MAX_DOCUMENT_BYTES = 512 * 1024;

/** A project's tasks, plans and features. Each is read once, when first needed: make a new one to see changes. */
export class Documents {
  readonly root: string;
  readonly taskNames: Named[];
  readonly featureNames: (Named & { id: string })[];
  /** Why a file was left out of `tasks()` or `features()`, by path. One damaged file never hides the others. */
  readonly unreadable = new Map<string, string>();
  readonly #tasks = new Map<string, Task>();
  readonly #features = new Map<string, Feature>();
  readonly #read: FileReader;
  readonly #isArchive: boolean;
  #archive: Documents | undefined;

  constructor(root: string, read: FileReader = readRaw, isArchive = false) {
    this.#isArchive = isArchive;
    this.#read = read;
    this.root = root;
    this.taskNames = [...this.#names(OLD_TASK_FOLDER), ...this.#names(TASK_FOLDER)].sort(byName);
    this.featureNames = this.#names(FEATURE_FOLDER).filter(isFeatureName).sort(byName);
  }

  /** The archived documents. They keep the paths that they had, by which tickets, runs and other tasks know them. */
  get archive(): Documents {
    this.#archive ??= this.#isArchive ? this : new Documents(this.root, this.#read, true);
    return this.#archive;
  }

  tasks(): Task[] {
    return this.taskNames.flatMap((name) => this.orNothing(name.path, () => this.#task(name)) ?? []);
  }

  features(): Feature[] {
    return this.featureNames.flatMap((name) => this.orNothing(name.path, () => this.#feature(name)) ?? []);
  }

  /** A task by path, id, unique slug or plan's path. A relative path starts from `directory` or from the root. */
  findTask(name: string, directory = this.root): Task {
    const path = this.locate(name, directory);
    if (!path)
      return this.#task(this.#pick(({ taskNames }) => taskNames, bare(name), 'task', 'Write one with /auto_task.'));
    const planned = this.taskNames.find((task) => this.planPath(task) === path);
    if (planned) return this.#task(planned);
    if (!/\.md$/i.test(path) || [PLAN_FOLDER, FEATURE_FOLDER].includes(posix.dirname(path))) {
      throw new UsageError('not-a-task', `${path} is not a task. Name a Markdown file in ${TASK_FOLDER}/.`);
    }
    return this.#task(parseName(posix.dirname(path), posix.basename(path)));
  }

  findFeature(name: string, directory = this.root): Feature {
    const wanted = this.locate(name, directory) ?? bare(name);
    return this.#feature(
      this.#pick(({ featureNames }) => featureNames, wanted, 'feature', 'Write one with /auto_feature.'),
    );
  }

  findTaskOrFeature(name: string, directory = this.root): Task | Feature {
    const everyName = ({ taskNames, featureNames }: Documents) => [...featureNames, ...taskNames];
    const wanted = this.locate(name, directory) ?? bare(name);
    const found = this.#pick(everyName, wanted, 'document', 'There is no task or feature to choose from.');
    const feature = this.featureNames.find(({ path }) => path === found.path);
    return feature ? this.#feature(feature) : this.#task(found);
  }

  /** The least that a person must type to name a task or feature: its id, unless that is shared. */
  shortName(path: string): string {
    const names = path.startsWith(FEATURE_FOLDER) ? this.featureNames : this.taskNames;
    const id = names.find((name) => name.path === path)?.id;
    return id && matchExactly<Named>(names, id).length === 1 ? id : path;
  }

  /** The path, from the root, of the file that a person typed; undefined when there is none. */
  locate(name: string, directory = this.root): string | undefined {
    const candidates = [directory, this.root].map((base) => resolve(base, bare(name)));
    const file = candidates.find((path) => name.length < 1024 && statSync(path, { throwIfNoEntry: false })?.isFile());
    if (!file) return undefined;
    const path = [file, realpathSync(file)]
      .map((form) => portablePath(this.root, form))
      .find((form) => !form.startsWith('../'));
    if (!path) throw new UsageError('outside-project', `${name} is outside ${this.root}. Copy it in, or use --dir.`);
    return path;
  }

  featureOf({ parent = '' }: Task): Feature | undefined {
    const [file, id] = [/[^\s`/\\]+\.md/.exec(parent), /\d+/.exec(parent)];
    const readings = [file, id].map((match) => (match ? matchExactly(this.featureNames, match[0]) : []));
    const name = readings.find((matches) => matches.length === 1)?.[0];
    return name && this.orNothing(name.path, () => this.#feature(name));
  }

  tasksOf(feature: Feature): Task[] {
    return this.tasks().filter((task) => this.featureOf(task)?.path === feature.path);
  }

  dependenciesOf(task: Task): Dependencies {
    return resolveDependencies(task, this.tasksWithArchived());
  }

  /** Every task that another may name. */
  tasksWithArchived(): Task[] {
    const live = new Set(this.taskNames.map(({ path }) => path));
    return [...this.tasks(), ...this.archive.tasks().filter(({ path }) => !live.has(path))];
  }

  /** Where the task's plan is, or will be. */
  planPath(task: Named): string {
    return this.#companion(task, '');
  }

  /** Where the task's architecture is, or will be. */
  architecturePath(task: Named): string {
    return this.#companion(task, 'arch_');
  }

  /** Where the research behind the task's architecture is, or will be. */
  researchPath(task: Named): string {
    return this.architecturePath(task).replace(/\.md$/, '_research.md');
  }

  /** Where the fleet keeps what its requirements or system stage wrote for the task, or the notes on its ticket. */
  specificationPath(task: Named, stage: string): string {
    return this.#companion(task, `${stage}_`);
  }

  specificationPaths(task: Named): string[] {
    return ['requirements', 'system', 'notes'].map((stage) => this.specificationPath(task, stage));
  }

  planOf(task: Task): Plan | undefined {
    return this.readPlan(this.planPath(task));
  }

  readPlan(path: string): Plan | undefined {
    const raw = this.readRaw(path);
    return raw === undefined ? undefined : parsePlan(path, raw);
  }

  /** Clean text without front matter, or undefined when the file is missing. */
  read(path: string): string | undefined {
    const raw = this.readRaw(path);
    return raw === undefined ? undefined : splitFrontMatter(raw, path).body;
  }

  readRaw(path: string): string | undefined {
    const raw = this.#read(this.#onDisk(path), MAX_DOCUMENT_BYTES);
    if (raw?.includes('\0')) throw new UsageError('not-text', `${path} is not UTF-8 text. Save it as UTF-8.`);
    return raw;
  }

  exists(path: string): boolean {
    return existsSync(this.#onDisk(path));
  }

  /** Returns the result of `read`. If the file is damaged, it records why in `unreadable` and returns undefined. */
  orNothing<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.unreadable.set(path, messageOf(error));
      return undefined;
    }
  }

  #onDisk(path: string): string {
    return join(this.root, this.#isArchive ? archivePath(path) : path);
  }

  /** Like `pickOne`, but a name that means an archived document is not taken for a part of another's name. */
  #pick<Name extends Named>(namesIn: (documents: Documents) => Name[], name: string, kind: string, hint: string): Name {
    const [archived] = matchExactly(namesIn(this), name).length ? [] : matchExactly(namesIn(this.archive), name);
    if (!archived) return pickOne(namesIn(this), name, kind, hint);
    throw new UsageError(
      'archived',
      `${archived.path} is finished and archived. Bring it back with \`lemnos archive ${archived.stem} --restore\`.`,
    );
  }

  #names(folder: string): Named[] {
    const files = listFolder(this.#onDisk(folder)).filter((file) => /^(?!\.|readme\.).*\.md$/i.test(file));
    return files.map((file) => parseName(folder, file));
  }

  #task(name: Named): Task {
    const task = this.#tasks.get(name.path) ?? parseTask(name, this.#content(name.path));
    this.#tasks.set(name.path, task);
    return task;
  }

  #feature(name: Named & { id: string }): Feature {
    const feature =
      this.#features.get(name.path) ?? parseFeature(name, this.#content(name.path), (path) => this.exists(path));
    this.#features.set(name.path, feature);
    return feature;
  }

  #content(path: string): string {
    const text = this.read(path);
    if (!text?.trim())
      throw new UsageError('empty-document', `${path} is empty. Describe the work in it, or delete it.`);
    return text;
  }

  /**
   * The path of a task's file in `.plan`. An older one, named by the id alone, counts while no other task has that id.
   */
  #companion({ stem, id }: Named, prefix: string): string {
    const path = `${PLAN_FOLDER}/${prefix}${stem}.md`;
    const short = `${PLAN_FOLDER}/${prefix}${id}.md`;
    return id && !this.exists(path) && this.exists(short) && matchExactly(this.taskNames, id).length === 1
      ? short
      : path;
  }
}

/** Removes the `@` that the TUI's autocomplete puts before a path. */
function bare(name: string): string {
  return name.replace(/^@/, '');
}
