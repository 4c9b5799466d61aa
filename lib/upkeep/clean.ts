import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../base/files.ts';
import { lockMirror } from '../base/lock.ts';
import { findWorkingTree, type Project } from '../base/project.ts';
import { removeWork, workFolderOf } from '../eval/work-folder.ts';
import { abandonedCopies, removeAbandonedCopies } from '../evidence/scratch/folders.ts';
import { type Leftovers, removeLeftovers } from '../fleet/job/closed-tickets.ts';
import { openCheckout } from '../repo/git.ts';
import { heldRefs, releaseTrees } from '../repo/held-trees.ts';
import { runFiles } from '../runs/journal.ts';
import { decideFates, type Fate, heldRuns, type Need, type RunFacts } from './retention.ts';
import { surveyRuns } from './survey.ts';

const DAY_MS = 86_400_000;
/** The files of a run that are large, and that no feature needs once it is over. */
const BULK = /^(?:prompt-\d+\.md|check-\w+\.json)$/;

export interface CleanOptions {
  /** What has happened within this many days stays. */
  days: number;
  dryRun: boolean;
  signal: AbortSignal;
  warn(message: string): void;
}

export interface Cleaned extends Leftovers {
  dryRun: boolean;
  /** The ids of the runs that were removed. */
  runs: string[];
  /** The ids of the runs that keep their journal and report, and lost their prompts and check results. */
  trimmed: string[];
  refs: string[];
  /** The folders that killed runs left, and those in which old evals had their open attempts. */
  scratchCopies: string[];
  /** The size of what was removed from the runs' folders. */
  bytes: number;
  /** How many runs stay, by the reason. */
  kept: Partial<Record<Need | 'record', number>>;
}

/** Removes the old runs, refs, worktrees and scratch copies that nothing needs. It can be killed and run again. */
export async function clean(project: Project, options: CleanOptions): Promise<Cleaned> {
  const { root } = project;
  const { days, dryRun, signal, warn } = options;
  const leftovers = await removeLeftovers(project, options);
  const runs = await surveyRuns(project, new Date(Date.now() - days * DAY_MS).toISOString(), warn);
  const scratchCopies = await removeScratchCopies(runs, dryRun);

  const fates = decideFates(runs);
  const held = heldRuns(runs, fates);
  const checkout = findWorkingTree(root) && (await openCheckout(root));
  const refsByRun = checkout ? await heldRefs(checkout) : new Map<string, string[]>();
  const cleaned: Cleaned = { dryRun, runs: [], trimmed: [], refs: [], ...leftovers, scratchCopies, bytes: 0, kept: {} };

  // Oldest first, so that after a kill no run has lost the one that superseded it.
  for (const [id, fate] of [...fates].reverse()) {
    signal.throwIfAborted();
    if (fate !== 'remove') cleaned.kept[fate] = (cleaned.kept[fate] ?? 0) + 1;
    if (fate !== 'remove' && fate !== 'record') continue;
    const paths = pathsToRemove(root, id, fate);
    const refs = held.has(id) ? [] : (refsByRun.get(id) ?? []);
    if (fate === 'record' && paths.length + refs.length === 0) continue;
    const bytes = paths.reduce((sum, path) => sum + sizeOf(path), 0);

    if (!dryRun) {
      if (checkout && refs.length) await releaseTrees(checkout, id);
      await remove(root, id, fate, paths);
    }
    cleaned[fate === 'remove' ? 'runs' : 'trimmed'].push(id);
    cleaned.refs.push(...refs);
    cleaned.bytes += bytes;
  }
  return cleaned;
}

/** Returns the folders. The folder of all evals is shared by the user's projects, so only those of `runs` are touched. */
async function removeScratchCopies(runs: RunFacts[], dryRun: boolean): Promise<string[]> {
  const ofEvals = runs.flatMap(({ id, isOld }) => (isOld ? workFolderOf(id) : [])).filter(existsSync);
  const folders = [...abandonedCopies(), ...ofEvals];
  if (!dryRun) await Promise.all([removeAbandonedCopies(), ...ofEvals.map(removeWork)]);
  return folders;
}

/** A journal goes first, so that half a run is never taken for a whole one. */
function pathsToRemove(root: string, id: string, fate: Fate): string[] {
  const { folder, journal } = runFiles(root, id);
  const paths = listFolder(folder).flatMap((name) => (fate === 'remove' || BULK.test(name) ? join(folder, name) : []));
  return paths.sort((a, b) => Number(b === journal) - Number(a === journal));
}

async function remove(root: string, id: string, fate: Fate, paths: string[]): Promise<void> {
  const { folder } = runFiles(root, id);
  const folders = fate === 'remove' ? [folder, lockMirror(folder) ?? []].flat() : [];
  for (const path of [...paths, ...folders]) await rm(path, { recursive: true, force: true });
}

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0);
}
