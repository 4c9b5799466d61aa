import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStopwatch } from './clock.ts';
import { LemnosError } from './errors.ts';
import { tryLock } from './kernel-lock.ts';
import { findWorkingTree, RUNS_FOLDER } from './project.ts';

// Kernel locks: they end with their holder, so none goes stale, and they exclude holders within one process too.
// Lemnos never deletes a lock file, and its presence means nothing.

export type Release = () => void;

const RETRY_MS = 5;

/** The locks under which `withLock` is doing some work in this process. */
const heldHere = new Set<string>();

/** Takes the lock if it is free. */
export function tryAcquire(path: string): Release | undefined {
  const opened: number[] = [];
  const release = () => {
    for (const fd of opened.splice(0)) closeSync(fd);
  };
  const take = (file: string) => {
    mkdirSync(dirname(file), { recursive: true });
    const fd = openSync(file, 'a+');
    opened.push(fd);
    return tryLock(fd);
  };
  let taken = false;
  try {
    taken = lockFiles(path).every(take);
    return taken ? release : undefined;
  } finally {
    if (!taken) release();
  }
}

/** Waits for the lock, and gives up after `timeoutMs`. A wait behind this process's own work does not count. */
export async function acquire(path: string, timeoutMs: number, signal?: AbortSignal): Promise<Release | undefined> {
  let elapsed = startStopwatch();
  for (;;) {
    if (heldHere.has(path)) elapsed = startStopwatch();
    const release = tryAcquire(path);
    if (release || elapsed() >= timeoutMs) return release;
    signal?.throwIfAborted();
    await sleep(RETRY_MS * (1 + Math.random()));
  }
}

export async function withLock<T>(
  path: string,
  work: () => T | Promise<T>,
  timeoutMs = 30_000,
  signal?: AbortSignal,
): Promise<T> {
  const release = await acquire(path, timeoutMs, signal);
  if (!release) {
    throw new LemnosError(
      'locked',
      `Another process has held ${path} for ${timeoutMs / 1000} s. Wait for it, or end it.`,
    );
  }
  heldHere.add(path);
  try {
    return await work();
  } finally {
    heldHere.delete(path);
    release();
  }
}

/** Whether a live process holds the lock. The probe is shared, so two probes never see each other. */
export function isHeld(path: string): boolean {
  return lockFiles(path).some((file) => {
    if (!existsSync(file)) return false;
    const fd = openSync(file, 'r');
    try {
      return !tryLock(fd, { shared: true });
    } finally {
      closeSync(fd);
    }
  });
}

/** A deleted file locks nobody out, so each lock in a runs folder is also taken on a mirror in the git folder. */
function lockFiles(path: string): string[] {
  const mirror = lockMirror(path);
  return mirror ? [mirror, path] : [path];
}

/** Where the locks at or under `path` are mirrored. Undefined outside a runs folder, and outside a repository. */
export function lockMirror(path: string): string | undefined {
  const at = `${path}${sep}`.lastIndexOf(`${sep}${RUNS_FOLDER}${sep}`);
  const tree = at < 0 ? undefined : findWorkingTree(path.slice(0, at + 1));
  return tree && join(tree.gitDir, 'lemnos/locks', relative(tree.top, path));
}
