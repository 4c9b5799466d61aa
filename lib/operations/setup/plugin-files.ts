import { rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { userConfigHome } from '../../base/config.ts';
import { UsageError } from '../../base/errors.ts';
import { readText, writeAtomic } from '../../base/files.ts';
import { builtFile } from '../../base/package.ts';

const MARK = 'Written by `lemnos init` for this machine.';

/** In a project, or for every project when `root` is absent. */
export function pluginFolder(root?: string): string {
  return join(root ? join(root, '.opencode') : join(userConfigHome(), 'opencode'), 'plugins/lemnos');
}

/**
 * The plugin is a few lines that point at this installation, so an upgrade needs no new copy. They hold paths of this
 * machine, and so their folder keeps itself out of git.
 */
function pluginFiles(): Record<string, string> {
  const from = (file: string) => JSON.stringify(pathToFileURL(builtFile(file)).href);
  const bridge = JSON.stringify([process.execPath, builtFile('bridge.js')]);
  return {
    '.gitignore': `# ${MARK}\n*\n`,
    'index.ts': `// ${MARK}\nimport { createPlugin } from ${from('plugin.js')};\n\nexport default createPlugin(${bridge});\n`,
    'tui.tsx': `// ${MARK}\nimport { createTui } from ${from('tui.js')};\n\nexport default createTui((text) => <text>{text()}</text>);\n`,
  };
}

/** Returns the files that it had to write. */
export async function installPlugin(folder: string): Promise<string[]> {
  const files = Object.entries(pluginFiles()).map(([name, text]) => ({ path: join(folder, name), text }));
  const foreign = files.find(({ path }) => readText(path)?.includes(MARK) === false);
  if (foreign)
    throw new UsageError('file-in-the-way', `${foreign.path} was not written by Lemnos. Move it, then run init again.`);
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

/** `outdated`: it points at another Node or another copy of Lemnos. */
export function pluginState(folder: string): 'missing' | 'outdated' | 'current' {
  const installed = readText(join(folder, 'index.ts'));
  return installed === undefined ? 'missing' : installed === pluginFiles()['index.ts'] ? 'current' : 'outdated';
}

export async function removeEmpty(folders: string[]): Promise<void> {
  // rmdir refuses a folder that holds anything, which is just what is wanted.
  for (const folder of folders) await rmdir(folder).catch(() => {});
}
