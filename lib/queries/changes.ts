import { statSync, watch as watchFolder } from 'node:fs';
import { dirname, join } from 'node:path';
import { watch } from 'chokidar';
import { loadConfigOrDefaults, projectConfigPath, userConfigPath } from '../base/config.ts';
import { messageOf } from '../base/errors.ts';
import { findRoot, type Project } from '../base/project.ts';
import { DOCUMENT_FOLDERS } from '../documents/names.ts';
import { fleetFiles, homeOf } from '../fleet/repository.ts';
import { switchFile } from '../fleet/switch.ts';
import { type Checkout, openCheckout } from '../repo/git.ts';
import { isRunning, runIds } from '../runs/history.ts';
import { runsFolder } from '../runs/journal.ts';
import { projectsIn } from '../tickets/location.ts';
import { openStore } from '../tickets/store.ts';
import { runRoots } from './runs.ts';

export type Topic = 'config' | 'tickets' | 'documents' | 'runs' | 'branches';

/** Changes come in bursts, so they are reported together at this interval. */
const REPORT_EVERY_MS = 250;

interface Watcher {
  ready?: Promise<void>;
  close(): unknown;
}

/** Reports which parts of a project have changed, whoever changed them. */
export class ChangeWatcher {
  readonly #directory: string;
  readonly #checkout: Checkout | undefined;
  readonly #warn: (message: string) => void;
  readonly #watchers = new Map<Topic, Watcher & { key: string }>();
  readonly #changed = new Set<Topic>();
  /** The runs that were going at the last look. A killed run writes nothing, so only its lock tells that it ended. */
  #running: { root: string; id: string }[] = [];
  #timer: NodeJS.Timeout | undefined;

  /** Resolves as soon as no later change can be missed. */
  static async start(directory: string, onChange: (topics: Topic[]) => void, warn: (message: string) => void) {
    const self = new ChangeWatcher(directory, await openCheckout(directory).catch(() => undefined), warn);
    self.#look();
    await Promise.all([...self.#watchers.values()].map(({ ready }) => ready));
    self.#changed.clear();
    self.#timer = setInterval(() => {
      self.#look();
      if (self.#changed.size) onChange([...self.#changed]);
      self.#changed.clear();
    }, REPORT_EVERY_MS);
    return self;
  }

  private constructor(directory: string, checkout: Checkout | undefined, warn: (message: string) => void) {
    this.#directory = directory;
    this.#checkout = checkout;
    this.#warn = warn;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#watchers.values()].map((watcher) => watcher.close()));
  }

  /** Finds the paths anew each time, because folders come and go, and the config can move them. */
  #look(): void {
    try {
      const root = findRoot(this.#directory);
      const project = { root, config: loadConfigOrDefaults(root) };
      this.#follow('config', [projectConfigPath(root), userConfigPath(), switchFile(root) ?? []].flat());
      this.#follow('documents', documentFolders(root));
      this.#follow('branches', this.#checkout ? refPaths(this.#checkout) : []);
      this.#follow('runs', runFolders(project));
      this.#lookAtLocks(project);
      this.#follow('tickets', ticketFolders(project));
    } catch {
      // The project cannot be opened. The page learns the cause from its own requests.
    }
  }

  /** Keeps one watcher on those of the paths that exist. A path that was deleted and made again needs a new one. */
  #follow(topic: Topic, paths: string[]): void {
    const existing = paths.flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats ? { path, inode: stats.ino, created: stats.birthtimeMs } : [];
    });
    const [key, earlier] = [JSON.stringify(existing), this.#watchers.get(topic)];
    if (key === earlier?.key) return;
    earlier?.close();
    const report = () => void this.#changed.add(topic);
    const fail = (error: unknown) =>
      this.#warn(`Changes to the ${topic} may go unseen until you reload the page: ${messageOf(error)}`);
    const watcher = (topic === 'tickets' ? watchFolders : watchTrees)(
      existing.map(({ path }) => path),
      report,
      fail,
    );
    this.#watchers.set(topic, { ...watcher, key });
    report();
    // What changes while the watcher starts raises no event.
    watcher.ready?.then(report);
  }

  #lookAtLocks(project: Project): void {
    if (this.#running.some(({ root, id }) => !isRunning(root, id))) this.#changed.add('runs');
    if (!this.#changed.has('runs')) return;
    this.#running = runRoots(project).flatMap((root) =>
      runIds(root).flatMap((id) => (isRunning(root, id) ? { root, id } : [])),
    );
  }
}

function watchTrees(paths: string[], onChange: () => void, onError: (error: unknown) => void): Watcher {
  if (paths.length === 0) return { close() {} };
  const watcher = watch(paths, { depth: 1, ignoreInitial: true }).on('all', onChange).on('error', onError);
  return { ready: new Promise((resolve) => watcher.once('ready', resolve)), close: () => watcher.close() };
}

/** Uses Node's watcher, because chokidar lists a folder again after each write: half a second for 10,000 tickets. */
function watchFolders(folders: string[], onChange: () => void, onError: (error: unknown) => void): Watcher {
  const closed = new AbortController();
  try {
    for (const folder of folders) watchFolder(folder, { signal: closed.signal }, onChange).on('error', onError);
  } catch (error) {
    onError(error);
  }
  return { close: () => closed.abort() };
}

function ticketFolders(project: Project): string[] {
  const store = dirname(openStore(project).folder.location.folder);
  return projectsIn(store).map((name) => join(store, name));
}

function documentFolders(root: string): string[] {
  return DOCUMENT_FOLDERS.map((folder) => join(root, folder));
}

function runFolders(project: Project): string[] {
  const { jobs, permissions } = fleetFiles(homeOf(project));
  return [...runRoots(project).map(runsFolder), jobs, permissions];
}

function refPaths({ gitDir, commonDir }: Checkout): string[] {
  const shared = ['refs/heads', 'packed-refs', 'reftable'].map((path) => join(commonDir, path));
  return [join(gitDir, 'HEAD'), join(gitDir, 'logs/HEAD'), ...shared];
}
