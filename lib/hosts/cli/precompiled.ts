import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type { runCli } from './cli.ts';

export const BUNDLE = 'ticket-cli.cjs';
export const CODE_CACHE = 'ticket-cli.cache';

/** Imported by our libraries, slow to load, and unused by most ticket commands. */
const LAZY_MODULES = /^(node:)?(child_process|crypto|fs\/promises|os)$/;

/** The ticket commands, from the bundle in `folder`. V8 ignores a cache that another version of it made. */
export function loadPrecompiled(folder: string): { runCli: typeof runCli; script: Script } {
  const [filename, cache] = [join(folder, BUNDLE), join(folder, CODE_CACHE)];
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const load = createRequire(filename);
  const lazily = (name: string) => new Proxy({}, { get: (_, key) => load(name)[key] });
  const require = Object.assign((name: string) => (LAZY_MODULES.test(name) ? lazily(name) : load(name)), load);
  return { ...script.runInThisContext()(require, filename, folder, {}), script };
}
