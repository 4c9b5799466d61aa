import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type { runCli } from './cli.ts';

/** Scripts and agents call `lemnos ticket` in loops, so it has a small bundle of its own. */
export type Bundle = 'ticket-cli' | 'whole-cli';

export function filesOf(folder: string, bundle: Bundle): { code: string; cache: string } {
  return { code: join(folder, `${bundle}.cjs`), cache: join(folder, `${bundle}.cache`) };
}

/** Imported by our libraries, slow to load, and unused by most ticket commands. */
const LAZY_MODULES = /^(node:)?(child_process|crypto|fs\/promises|os)$/;

/** The commands of a bundle in `folder`. V8 ignores a cache that another version of it made. */
export function loadPrecompiled(folder: string, bundle: Bundle): { runCli: typeof runCli; script: Script } {
  const { code: filename, cache } = filesOf(folder, bundle);
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const load = createRequire(filename);
  const lazily = (name: string) => new Proxy({}, { get: (_, key) => load(name)[key] });
  const isLazy = (name: string) => bundle === 'ticket-cli' && LAZY_MODULES.test(name);
  const require = Object.assign((name: string) => (isLazy(name) ? lazily(name) : load(name)), load);
  return { ...script.runInThisContext()(require, filename, folder, {}), script };
}
