import { loadConfig, parseSettings, projectConfigPath } from '../base/config.ts';
import { Config } from '../base/config-schema.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { cleanText, portablePath, readRaw, withLineEndingsOf, writeAtomic } from '../base/files.ts';
import { withLock } from '../base/lock.ts';
import { findRoot } from '../base/project.ts';
import { requireCurrent, revisionOf } from '../base/revision.ts';
import { gating } from '../evidence/checks.ts';
import { projectLock } from '../runs/journal.ts';

// Reading and writing the settings never opens the project, so that a config that does not load can be fixed.

export function readSettings(directory: string) {
  const root = findRoot(directory);
  const { name, raw } = configFile(root);
  let config: Config | null = null;
  let problem: string | null = null;
  try {
    const loaded = loadConfig(root);
    // A webhook's address is its password.
    config = { ...loaded, notify: { command: loaded.notify.command } };
  } catch (error) {
    problem = messageOf(error);
  }
  return { path: name, text: cleanText(raw), revision: revisionOf(raw), config, problem };
}

export async function writeSettings(directory: string, text: string, seen: string, { dryRun = false } = {}) {
  const root = findRoot(directory);
  const { verify = [] } = Config.parse(parseSettings(text, configFile(root).name));
  if (gating(verify).length < verify.length)
    throw new UsageError(
      'bad-config',
      `${configFile(root).name}: a check in "verify" is blank. Give it a command, or delete it.`,
    );
  if (dryRun) return { saved: false };
  await withLock(projectLock(root, 'config'), async () => {
    const { path, name, raw } = configFile(root);
    requireCurrent(name, seen, revisionOf(raw));
    await writeAtomic(path, withLineEndingsOf(raw, text));
  });
  return { saved: true };
}

function configFile(root: string) {
  const path = projectConfigPath(root);
  return { path, name: portablePath(root, path), raw: readRaw(path) ?? '' };
}
