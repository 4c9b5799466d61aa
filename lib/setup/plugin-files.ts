import { rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { userConfigHome } from '../base/config.ts';
import { UsageError } from '../base/errors.ts';
import { readText, writeAtomic } from '../base/files.ts';
import { builtFile } from '../base/package.ts';

const MARK = 'Written by `lemnos init`';
/** opencode v1 loads no folders, so this file stands beside ours. It names no machine, and may be committed. */
const V1_LOADER = '../lemnos-v1.js';

/** The plugin's folder in a project, or the one for every project when `root` is absent. */
export function pluginFolder(root?: string): string {
  return join(root ? join(root, '.opencode') : join(userConfigHome(), 'opencode'), 'plugins/lemnos');
}

/**
 * The plugin is a few lines that point at this installation, so an upgrade needs no new copy. They hold paths of this
 * machine, and so their folder keeps itself out of git.
 */
function pluginFiles(forV1 = true): Record<string, string> {
  const from = (file: string) => JSON.stringify(pathToFileURL(builtFile(file)).href);
  const bridge = JSON.stringify([process.execPath, builtFile('bridge.js')]);
  return {
    '.gitignore': `# ${MARK} for this machine.\n*\n`,
    'index.ts': `// ${MARK} for this machine.\nimport { createPlugin } from ${from('plugin.js')};\n\nexport default createPlugin(${bridge});\n`,
    'tui.tsx': `// ${MARK} for this machine.\nimport { createTui } from ${from('tui.js')};\n\nexport default createTui((text) => <text>{text()}</text>);\n`,
    ...(forV1 && {
      'v1.js': `// ${MARK} for this machine.\nimport { createV1Plugin } from ${from('plugin-v1.js')};\n\nexport default createV1Plugin(${bridge});\n`,
      [V1_LOADER]: `// ${MARK} for opencode v1. It does nothing in v2, or where init has not been run.\nconst server = (input) => import('./lemnos/v1.js').then((plugin) => plugin.default(input), () => ({}));\n\nexport default { id: 'lemnos-v1', server, setup() {} };\n`,
    }),
  };
}

/** Writes the plugin's files where they are missing or outdated, and returns those. */
export async function installPlugin(folder: string, forV1: boolean): Promise<string[]> {
  const files = Object.entries(pluginFiles(forV1)).map(([name, text]) => ({ path: join(folder, name), text }));
  const usersFile = files.find(({ path }) => readText(path)?.includes(MARK) === false);
  if (usersFile)
    throw new UsageError(
      'file-in-the-way',
      `${usersFile.path} was not written by Lemnos. Move it, then run init again.`,
    );
  const stale = files.filter(({ path, text }) => readText(path) !== text);
  for (const { path, text } of stale) await writeAtomic(path, text);
  return stale.map(({ path }) => path);
}

export async function removePlugin(folder: string): Promise<string[]> {
  const ours = Object.keys(pluginFiles())
    .map((name) => join(folder, name))
    .filter((path) => readText(path)?.includes(MARK));
  for (const path of ours) await rm(path);
  await removeEmpty([folder, dirname(folder), dirname(dirname(folder))]);
  return ours;
}

/** Whether the plugin is installed. An `outdated` one points at another Node or another copy of Lemnos. */
export function pluginState(folder: string): 'missing' | 'outdated' | 'current' {
  const installed = readText(join(folder, 'index.ts'));
  return installed === undefined ? 'missing' : installed === pluginFiles()['index.ts'] ? 'current' : 'outdated';
}

export function hasV1Loader(folder: string): boolean {
  return [V1_LOADER, 'v1.js'].every((name) => readText(join(folder, name)) !== undefined);
}

export async function removeEmpty(folders: string[]): Promise<void> {
  // rmdir refuses a folder that holds anything, which is just what is wanted.
  for (const folder of folders) await rmdir(folder).catch(() => {});
}
