import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readRaw, writeAtomic } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import type { Check, CheckRun } from './check.ts';
import { executeWithinLimit } from './check-limit.ts';
import { type Execution, execute, type RunCheckOptions } from './execute.ts';
import { judge } from './run-check.ts';

interface CacheEntry {
  /** What is stored, unless it is from before a stop and `accepts` refuses it. */
  read(accepts: (execution: Execution) => boolean): Execution | undefined;
  write(execution: Execution): Promise<void>;
}

/**
 * Runs no check twice on one tree. The results are files, so that green ones outlast a stop. Red ones do not, because
 * the user may have repaired what git does not see, such as installed packages.
 */
export class CheckCache {
  readonly #folder: string;
  readonly #writtenHere = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** `tree` is the git tree that the project's files hold. A result from one folder never stands for another's. */
  async run(
    project: Project,
    tree: string,
    check: Check,
    signal: AbortSignal,
    options: RunCheckOptions = {},
  ): Promise<CheckRun> {
    const entry = this.entry(project, tree, check, options);
    const stored = entry.read((execution) => judge(check, execution, options).passed);
    const execution =
      stored ?? (await executeWithinLimit(check.command, () => execute(project, check, signal, options), signal));
    if (!stored) await entry.write(execution);
    return judge(check, execution, options);
  }

  /** The place of one command's execution on one tree. Checks that differ only in how they judge it share it. */
  entry(
    { root, config }: Project,
    tree: string,
    { command, report }: Check,
    options: RunCheckOptions = {},
  ): CacheEntry {
    const sandbox = config.sandbox.mode === 'off' ? [] : [config.sandbox];
    const key = JSON.stringify([root, tree, command, report, options, config.timeouts.checkMinutes, ...sandbox]);
    const file = join(this.#folder, `check-${createHash('sha256').update(key).digest('hex')}.json`);
    return {
      read: (accepts) => {
        const stored = readRaw(file, Number.POSITIVE_INFINITY);
        const execution = stored && JSON.parse(stored);
        return execution && (this.#writtenHere.has(file) || accepts(execution)) ? execution : undefined;
      },
      write: async (execution) => {
        await writeAtomic(file, JSON.stringify(execution));
        this.#writtenHere.add(file);
      },
    };
  }
}
