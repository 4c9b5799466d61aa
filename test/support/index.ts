import { expect, onTestFinished } from 'vitest';
import { Sandbox } from './sandbox.ts';

/** A sandbox that is removed when the current test ends. */
export function sandbox(files?: Record<string, string>) {
  const box = new Sandbox(files);
  onTestFinished(() => box.remove());
  return box;
}

/** Waits for a scripted command to run `echo $$ > pid` in the sandbox. */
export async function writtenPid(box: Sandbox) {
  await expect.poll(() => (box.exists('pid') ? box.read('pid') : '')).toMatch(/\d\n/);
  return Number(box.read('pid'));
}
