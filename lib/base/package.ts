import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const packageRoot = resolve(import.meta.dirname, '../..');

/** A built entry point, to start as a process or hand to a host. */
export function builtFile(name: string): string {
  return join(packageRoot, 'dist/lib', name);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')).version;
}
