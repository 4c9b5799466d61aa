import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { Sandbox } from './sandbox.ts';

/** A sandbox that is removed when the current test ends. */
export function sandbox(files?: Record<string, string>) {
  const box = new Sandbox(files);
  onTestFinished(() => box.remove());
  return box;
}

/** Waits for a scripted command to run `echo $$ > pid` in the sandbox, and gives its id outside any namespace. */
export async function writtenPid(box: Sandbox) {
  await expect.poll(() => (box.exists('pid') ? box.read('pid') : '')).toMatch(/\d\n/);
  const written = Number(box.read('pid'));
  const isWriter = (pid: string) => {
    try {
      const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
      return RegExp(`^NSpid:.*\\t${written}$`, 'm').test(read('status')) && read('environ').includes(box.home);
    } catch {
      return false;
    }
  };
  return Number(readdirSync('/proc').find(isWriter) ?? written);
}
