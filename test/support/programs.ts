import { execaSync } from 'execa';

/** For `describe.skipIf(lacks('tmux'))`. Says what is missing; in CI, where all is installed, it throws instead. */
export function lacks(...programs: string[]) {
  const missing = programs.filter((name) => execaSync('sh', ['-c', 'command -v "$0"', name], { reject: false }).failed);
  if (missing.length === 0) return false;
  if (process.env.LEMNOS_TEST_EVERYTHING) throw new Error(`Not installed: ${missing.join(', ')}`);
  console.warn(`Skipping tests that need ${missing.join(', ')}.`);
  return true;
}
