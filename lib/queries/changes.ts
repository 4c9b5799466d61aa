import { type FSWatcher, statSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectConfigPath, userConfigPath } from '../base/config.ts';
import { listFolder } from '../base/files.ts';
import { findRoot, openProject, type Project } from '../base/project.ts';
import { DOCUMENT_FOLDERS } from '../documents/names.ts';
import { fleetFiles, homeOf, INTEGRATION_BRANCH } from '../fleet/repository.ts';
import { type Checkout, openCheckout } from '../repo/git.ts';
import { isRunning, runIds } from '../runs/history.ts';
import { runFiles } from '../runs/journal.ts';
import { projectsIn } from '../tickets/location.ts';
import { openStore } from '../tickets/store.ts';
import { stampOf } from './live-tickets.ts';
import { runRoots } from './runs.ts';

export type Topic = 'config' | 'tickets' | 'documents' | 'runs' | 'branches';

const LOOK_EVERY_MS = 250;

/**
 * Tells which parts of a project have changed, whoever changed them. It compares time stamps, which also works for
 * folders that come and go, and for a run that is killed without a word. Only tickets are too many for that.
 */
export class ChangeWatcher {
  readonly #directory: string;
  readonly #checkout: Checkout | undefined;
  readonly #onChange: (topics: Topic[]) => void;
  readonly #timer: NodeJS.Timeout;
  readonly #seen = new Map<string, string>();
  #ticketWatchers = new Map<string, FSWatcher | undefined>();
  #ticketEvents = 0;
  /** The journal's stamp of each run that is known not to be going. */
  readonly #ended = new Map<string, string>();

  static async start(directory: string, onChange: (topics: Topic[]) => void): Promise<ChangeWatcher> {
    return new ChangeWatcher(directory, await openCheckout(directory).catch(() => undefined), onChange);
  }

  private constructor(directory: string, checkout: Checkout | undefined, onChange: (topics: Topic[]) => void) {
    this.#directory = directory;
    this.#checkout = checkout;
    this.#onChange = onChange;
    this.#look();
    this.#timer = setInterval(() => {
      const changed = this.#look();
      if (changed.length) this.#onChange(changed);
    }, LOOK_EVERY_MS);
  }

  close(): void {
    clearInterval(this.#timer);
    for (const watcher of this.#ticketWatchers.values()) watcher?.close();
  }

  #look(): Topic[] {
    let opened: Project | undefined;
    const project = () => (opened ??= openProject(this.#directory));
    const stamps: Record<Topic, () => string[]> = {
      config: () => [projectConfigPath(findRoot(this.#directory)), userConfigPath()].map(stampOf),
      tickets: () => this.#tickets(project()),
      documents: () => DOCUMENT_FOLDERS.flatMap((folder) => filesIn(join(project().root, folder))).map(stampOf),
      runs: () => this.#runs(project()),
      branches: () => this.#branches(),
    };
    return (Object.keys(stamps) as Topic[]).filter((topic) => {
      const before = this.#seen.get(topic);
      try {
        this.#seen.set(topic, stamps[topic]().join());
      } catch {
        // As under a config that does not load. The page learns the cause when it asks.
        this.#seen.delete(topic);
      }
      return this.#seen.get(topic) !== before;
    });
  }

  #tickets(project: Project): string[] {
    const store = dirname(openStore(project).folder.location.folder);
    const earlier = this.#ticketWatchers;
    this.#ticketWatchers = new Map();
    const stamps = projectsIn(store).flatMap((name) => {
      const folder = join(store, name);
      // A folder that was deleted and made again needs a new watcher.
      const { ino, birthtimeMs } = statSync(folder);
      const key = `${folder} ${ino} ${birthtimeMs}`;
      const watcher = earlier.get(key) ?? this.#watch(folder);
      earlier.delete(key);
      this.#ticketWatchers.set(key, watcher);
      return watcher ? key : filesIn(folder).map(stampOf);
    });
    for (const watcher of earlier.values()) watcher?.close();
    return [...stamps, String(this.#ticketEvents)];
  }

  /** Undefined when the system has no watchers left. */
  #watch(folder: string): FSWatcher | undefined {
    const count = () => this.#ticketEvents++;
    try {
      return watch(folder, count).on('error', count);
    } catch {
      return undefined;
    }
  }

  #runs(project: Project): string[] {
    const { jobs, permissions, maintenance } = fleetFiles(homeOf(project));
    const runs = runRoots(project).flatMap((root) =>
      runIds(root).map((id) => {
        const stamp = stampOf(runFiles(root, id).journal);
        const going = this.#ended.get(id) !== stamp && isRunning(root, id);
        if (!going) this.#ended.set(id, stamp);
        return `${stamp} ${going}`;
      }),
    );
    // Their files are replaced whole, which changes the folder's own stamp.
    return [...runs, ...[...filesIn(jobs), permissions, maintenance].map(stampOf)];
  }

  #branches(): string[] {
    if (!this.#checkout) return [];
    const { gitDir, commonDir } = this.#checkout;
    const shared = [`refs/heads/${INTEGRATION_BRANCH}`, 'refs/heads', 'packed-refs', 'reftable'];
    return [join(gitDir, 'HEAD'), join(gitDir, 'logs/HEAD'), ...shared.map((file) => join(commonDir, file))].map(
      stampOf,
    );
  }
}

function filesIn(folder: string): string[] {
  return listFolder(folder).map((name) => join(folder, name));
}
