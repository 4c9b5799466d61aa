import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { LemnosError } from './errors.ts';

// Kernel locks: they end with their holder, so none goes stale, and they exclude holders within one process too.
// A lock file is never deleted, and its presence means nothing.

export type Release = () => void;

const RETRY_MS = 5;

/** Takes the lock if it is free. */
export function tryAcquire(path: string, { shared = false } = {}): Release | undefined {
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(path, 'a+');
  if (tryLock(fd, { shared })) return () => closeSync(fd);
  closeSync(fd);
  return undefined;
}

/** Waits for the lock, and gives up after `timeoutMs`. */
export async function acquire(path: string, timeoutMs: number, signal?: AbortSignal): Promise<Release | undefined> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const release = tryAcquire(path);
    if (release || Date.now() >= deadline) return release;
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
  try {
    return await work();
  } finally {
    release();
  }
}

/** Whether a live process holds the lock. The probe is shared, so two probes never see each other. */
export function isHeld(path: string): boolean {
  if (!existsSync(path)) return false;
  const release = tryAcquire(path, { shared: true });
  release?.();
  return !release;
}
