import { homedir } from 'node:os';
import { join } from 'node:path';
import { Config } from './config-schema.ts';
import { describeIssues, UsageError } from './errors.ts';
import { readRaw, readText, writeAtomic } from './files.ts';
import { parseJsonc, withJsoncValue } from './jsonc.ts';

type Settings = Record<string, unknown>;

export function userConfigHome(): string {
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

export function userConfigPath(): string {
  return join(userConfigHome(), 'lemnos/config.json');
}

export function projectConfigPath(root: string): string {
  return join(root, '.lemnos/config.json');
}

/** The project's settings, over the user's, over the defaults. */
export function loadConfig(root: string): Config {
  return Config.parse(overlay(readSettings(userConfigPath()), readSettings(projectConfigPath(root))));
}

/** For what must work even while the config is damaged. The next command will say what is wrong with it. */
export function loadConfigOrDefaults(root: string): Config {
  try {
    return loadConfig(root);
  } catch {
    return Config.parse({});
  }
}

/** Changes one key in a config file, and leaves its comments and layout as they are. */
export async function setConfigValue(path: string, key: string[], value: unknown): Promise<void> {
  readSettings(path);
  await writeAtomic(path, withJsoncValue(readRaw(path) ?? '', key, value));
}

/** Parses and validates the text of a config file; `path` names it in errors. */
export function parseSettings(text: string, path: string): Settings {
  const settings = parseJsonc(text, path) as Settings;
  const { error } = Config.safeParse(settings);
  if (error) {
    throw new UsageError('bad-config', `${path}: ${describeIssues(error)}. The keys are in docs/configuration.md.`);
  }
  return settings;
}

function readSettings(path: string): Settings {
  return parseSettings(readText(path) ?? '', path);
}

function overlay(base: Settings, top: Settings): Settings {
  const merged = { ...base };
  for (const [key, value] of Object.entries(top)) {
    const under = base[key];
    // Half of one engine's or one panel's settings make no sense under another.
    const mixes = isSettings(under) && isSettings(value) && !('type' in value || 'lenses' in value);
    merged[key] = mixes ? overlay(under, value) : value;
  }
  return merged;
}

function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
