import { join, resolve } from 'node:path';
import { projectConfigPath, setConfigValue } from '../base/config.ts';
import { readText, writeAtomic } from '../base/files.ts';
import { findWorkingTree, type Project } from '../base/project.ts';

/** Whether the fleet may start. What this person chose with `fleet enable` or `disable` wins over any config. */
export function isFleetEnabled({ root, config }: Project): boolean {
  const file = switchFile(root);
  const chosen = file && readText(file)?.trim();
  return chosen ? chosen === 'on' : config.fleet.enabled;
}

/** Switches the fleet for this clone alone. A project that is in no repository has only its config to say so. */
export function switchFleet({ root }: Project, enabled: boolean): Promise<void> {
  const file = switchFile(root);
  return file
    ? writeAtomic(file, enabled ? 'on\n' : 'off\n')
    : setConfigValue(projectConfigPath(root), ['fleet', 'enabled'], enabled);
}

/** The switch is in the git folder that all worktrees share, where no commit, stash or clean reaches it. */
export function switchFile(root: string): string | undefined {
  const gitDir = findWorkingTree(root)?.gitDir;
  return gitDir && resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '.', 'lemnos/fleet');
}
