import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { packageRoot } from '../../lib/base/package.ts';
import type { Sandbox } from './sandbox.ts';

/** npm needs the developer's own registry settings and cache, so it alone runs with their HOME. */
export const npm = (cwd: string, ...args: string[]) => execa('npm', args, { cwd, env: { HOME: userInfo().homedir } });

export const SOURCES = {
  async 'npm pack'(folder: string) {
    await npm(packageRoot, 'pack', '--ignore-scripts', '--pack-destination', folder);
    return join(folder, readdirSync(folder).find((file) => file.endsWith('.tgz')) ?? '');
  },
  'a git URL': () => `git+${pathToFileURL(packageRoot)}#HEAD`,
};

/** Installs Lemnos outside both the checkout and the sandbox's repository. */
export async function installPackage(box: Sandbox, source: keyof typeof SOURCES, cwd = box.root) {
  const prefix = join(box.base, 'installed');
  mkdirSync(prefix);
  writeFileSync(join(prefix, 'package.json'), '{ "type": "module" }');
  await npm(prefix, 'install', '--no-audit', '--prefer-offline', await SOURCES[source](box.base));
  const options = { cwd, env: box.env, extendEnv: false };
  const lemnos = (...args: string[]) => execa(join(prefix, 'node_modules/.bin/lemnos'), args, options);
  return { prefix, options, lemnos };
}
