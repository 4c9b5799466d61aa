import { onTestFinished } from 'vitest';
import { Sandbox } from './sandbox.ts';

/** A sandbox that is removed when the current test ends. */
export function sandbox(files?: Record<string, string>) {
  const box = new Sandbox(files);
  onTestFinished(() => box.remove());
  return box;
}
