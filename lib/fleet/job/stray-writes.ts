// Finds what an agent writes where it cannot land: outside the work in its worktree, or in the user's checkout.
import { lstatSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isUnder, portablePath, readRaw } from '../../base/files.ts';
import { listed } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { parseName, TASK_FOLDER } from '../../documents/names.ts';
import type { Engine } from '../../engines/engine.ts';
import { fromDirectory } from '../../repo/diff.ts';
import { isToolOutput, looksGenerated } from '../../repo/generated.ts';
import { type Checkout, git, nulSeparated } from '../../repo/git.ts';
import { Key } from '../../runs/key.ts';
import { Run } from '../../runs/run.ts';
import type { RunState } from '../../runs/state.ts';
import { bookkeepingFolders } from '../../workflows/bookkeeping.ts';
import type { JobSpec } from '../executors/executor.ts';
import type { Repository } from '../repository.ts';
import { isSetting } from './uncommitted.ts';
import type { Workspace } from './workspace.ts';

/** In the worktree's git folder during a turn, so that what a killed turn wrote is found after the next. */
const BEFORE_TURN_FILE = 'lemnos-before-turn.json';
const MAX_NAMED = 10;

const STRAY_WRITES = new Key<{ leftOut: string[]; inCheckout: string[] }>('stray-writes');

/** The time and size of files, by their path from the project's root. */
type Stamps = Record<string, string>;

/** The same run, which also records the stray writes of each turn that may write. */
export function watchingStrayWrites(run: Run, repository: Repository, workspace: Workspace, spec: JobSpec): Run {
  const { engine } = run.context;
  const beforeTurn = join(workspace.checkout.gitDir, BEFORE_TURN_FILE);
  const look = () => Promise.all([stampsOutsideWork(workspace, spec), stampsInCheckout(repository)]);
  const watched: Engine = {
    ...engine,
    async run(turn) {
      if (turn.access !== 'write') return engine.run(turn);
      const [now, checkoutBefore] = await look();
      const before: Stamps = JSON.parse(readRaw(beforeTurn, Number.POSITIVE_INFINITY) || 'null') ?? now;
      await writeFile(beforeTurn, JSON.stringify(before));
      try {
        return await engine.run(turn);
      } finally {
        const [after, checkoutAfter] = await look();
        const leftOut = changed(before, after);
        // A file that is no longer listed was committed or put back, which is what its owner does.
        const inCheckout = changed(checkoutBefore, checkoutAfter).filter((path) => path in checkoutAfter);
        if (leftOut.length + inCheckout.length)
          run.record(STRAY_WRITES.at(run.state.turns.length), { leftOut, inCheckout });
        await rm(beforeTurn, { force: true });
      }
    },
  };
  return new Run({ ...run.context, engine: watched }, run.agentsByRole);
}

/** What the user should know of the job's stray writes, as sentences. */
export function describeStrayWrites(state: RunState, { remote }: JobSpec): string[] {
  const turns = STRAY_WRITES.all(state);
  const names = (kind: 'leftOut' | 'inCheckout') =>
    listed([...new Set(turns.flatMap((turn) => turn[kind]))].sort(), MAX_NAMED);
  const [leftOut, inCheckout] = [names('leftOut'), names('inCheckout')];
  return [
    leftOut &&
      `Its changes to ${leftOut} did not land: the fleet commits nothing that git ignores, that it copied in, or that the set-up or the checks make.`,
    inCheckout &&
      `${inCheckout} changed in ${remote ? "the worker's" : 'your'} checkout during its agent's turn. If that was not you, an agent wrote outside its worktree, and that is neither reviewed nor landed.`,
  ].filter(Boolean);
}

function stampsOutsideWork({ checkout, project, outsideWork }: Workspace, { task }: JobSpec): Promise<Stamps> {
  // Coders tick their plan, and code takes that back.
  const plan = new Documents(project.root).planPath(parseName(TASK_FOLDER, posix.basename(task.path)));
  // Agent programs keep ignored files of their own among the settings.
  const isLeftOut = (path: string, isIgnored: boolean) => isUnder(outsideWork, path) || (isIgnored && !isSetting(path));
  // A folder such as `build` that git does not ignore may hold source beside what the checks put there.
  const isOutput = (path: string, isIgnored: boolean) => (isIgnored ? looksGenerated(path) : isToolOutput(path));
  return stampsOf(
    checkout,
    (path, isIgnored) => isLeftOut(path, isIgnored) && path !== plan && !isOutput(path, isIgnored),
  );
}

function stampsInCheckout({ checkout, project, worktrees }: Repository): Promise<Stamps> {
  const fleetsOwn = [...bookkeepingFolders(project), '.lemnos', portablePath(project.root, worktrees)];
  return stampsOf(checkout, (path, isIgnored) =>
    isIgnored ? project.config.fleet.copy.includes(path) : !isUnder(fleetsOwn, path),
  );
}

/** Stamps the wanted files among those that differ from HEAD. A folder that git ignores is one entry. */
async function stampsOf(checkout: Checkout, isWanted: (path: string, isIgnored: boolean) => boolean): Promise<Stamps> {
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
  const stamps: Stamps = {};
  for (const entry of nulSeparated(await git(checkout.top, ['status', ...flags]))) {
    const path = fromDirectory(checkout, entry.slice(3)) + (entry.endsWith('/') ? '/' : '');
    if (!isWanted(path, entry.startsWith('!!'))) continue;
    const stats = lstatSync(join(checkout.directory, path), { throwIfNoEntry: false });
    stamps[path] = stats ? `${stats.mtimeMs} ${stats.size}` : 'deleted';
  }
  return stamps;
}

function changed(before: Stamps, after: Stamps): string[] {
  return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
}
