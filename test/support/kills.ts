import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished } from 'vitest';
import type { Sandbox } from './sandbox.ts';

/** The sandbox's environment, in which Node first loads a file of this folder. */
export function preloading(box: Sandbox, file: string) {
  return { ...box.env, NODE_OPTIONS: `--require "${join(import.meta.dirname, file)}"` };
}

/**
 * Kills a command before its first write, then before its second, and so on, each time from the sandbox as it is now.
 * Yields after each kill, and ends with a run that nothing disturbed.
 */
export async function* killsAtEachWrite(box: Sandbox, ...command: string[]) {
  const saved = `${box.base}-saved`;
  const remove = (folder: string) => rmSync(folder, { recursive: true, force: true });
  remove(saved);
  onTestFinished(() => remove(saved));
  execaSync('cp', ['-a', box.base, saved]);
  for (let write = 1; ; write++) {
    const env = { ...preloading(box, 'kill-at-write.cjs'), KILL_AT_WRITE: `${write}` };
    const { signal, exitCode, stderr } = await box.start(command, { env });
    if (!signal) return expect([exitCode, write > 1], stderr).toEqual([0, true]);
    yield `killed before write ${write}`;
    await expect.poll(() => box.processes()).toEqual([]);
    remove(box.base);
    execaSync('cp', ['-a', saved, box.base]);
  }
}

/** Runs a command, and kills it just after the `nth` line of its journal that matches. False if it ended before. */
export async function killAtLine(box: Sandbox, command: string[], line: RegExp, nth = 1) {
  const env = { ...preloading(box, 'kill-at-line.cjs'), KILL_AT_LINE: line.source, KILL_AT_MATCH: `${nth}` };
  const { signal } = await box.start(command, { env });
  await expect.poll(() => box.processes()).toEqual([]);
  return signal === 'SIGKILL';
}
