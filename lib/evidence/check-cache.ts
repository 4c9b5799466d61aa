import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readRaw, writeAtomic } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import type { Check, CheckRun } from './check.ts';
import { type RunCheckOptions, runCheck } from './run-check.ts';

/** Runs no check twice on one tree. The results are files, so that they outlast a stop. */
export class CheckCache {
  readonly #folder: string;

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
    const key = JSON.stringify([project.root, tree, check, options, project.config.timeouts.checkMinutes]);
    const file = join(this.#folder, `check-${createHash('sha256').update(key).digest('hex')}.json`);
    const stored = readRaw(file, Number.POSITIVE_INFINITY);
    if (stored) return JSON.parse(stored);
    const run = await runCheck(project, check, signal, options);
    await writeAtomic(file, JSON.stringify(run));
    return run;
  }
}
