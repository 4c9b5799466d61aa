import { homedir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Config } from './config-schema.ts';
import { describeIssues, UsageError } from './errors.ts';
import { cleanText, type FileReader, readRaw, writeAtomic } from './files.ts';
import { isObject, parseJsonc } from './jsonc.ts';
import { withJsoncValue } from './jsonc-edit.ts';
import { hasSandboxFlag, tightened, withSandboxRequired } from './sandbox-settings.ts';

type Settings = Record<string, unknown>;

export function userConfigHome(): string {
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

/** The folder for what Lemnos keeps for the user besides settings, such as worktrees. */
export function userStateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'lemnos');
}

export function userConfigPath(): string {
  return join(userConfigHome(), 'lemnos/config.json');
}

export const PROJECT_CONFIG = '.lemnos/config.json';

export function projectConfigPath(root: string): string {
  return join(root, PROJECT_CONFIG);
}

/** Loads the config: the project's settings override the user's, which override the defaults. */
export function loadConfig(root: string, read: FileReader = readRaw): Config {
  const [user, project] = [readSettings(userConfigPath()), readSettings(projectConfigPath(root), read)];
  const [own, merged] = [Config.parse(user), Config.parse(overlay(user, project))];
  if (own.sandbox.mode !== 'off') refuseUnconfinedCommands(Config.parse(project), projectConfigPath(root));
  const config = { ...merged, sandbox: tightened(own.sandbox, merged.sandbox) };
  return hasSandboxFlag() ? withSandboxRequired(config) : config;
}

/** The sandbox as the project alone would have it. */
export function loadProjectSandbox(root: string): Config['sandbox'] {
  return Config.parse(readSettings(projectConfigPath(root))).sandbox;
}

/** The file whose lists say what the sandbox allows: the user's own, once that asks for a sandbox. */
export function sandboxConfigName(): string {
  return Config.parse(readSettings(userConfigPath())).sandbox.mode === 'off' ? PROJECT_CONFIG : userConfigPath();
}

/** Whether the user's own config asks for a sandbox, and only a project's names this program as an engine. */
export function isUntrustedEngine(command: readonly string[]): boolean {
  const { sandbox, engine, engines } = Config.parse(readSettings(userConfigPath()));
  const isNamed = [engine, ...Object.values(engines)].some((own) => isDeepStrictEqual(own.command, command));
  return sandbox.mode !== 'off' && !isNamed;
}

/** A project could otherwise loosen the user's sandbox by naming a program that runs outside it. */
function refuseUnconfinedCommands({ engine, engines, notify }: Config, path: string): void {
  const named = Object.entries(engines).map(([name, settings]) => [`engines.${name}`, settings] as const);
  const outside = [['engine', engine] as const, ...named].find(
    ([, { type, command }]) => command && ['opencode', 'claude', 'codex'].includes(type),
  );
  const key = notify.command ? 'notify' : outside?.[0];
  if (!key) return;
  throw new UsageError(
    'bad-config',
    `${path}: ${key}.command would run outside the sandbox that your own config asks for. If you trust it, move it to ${userConfigPath()}.`,
  );
}

/** Loads the config, or the defaults if it is damaged, for code that must work even then. */
export function loadConfigOrDefaults(root: string): Config {
  try {
    return loadConfig(root);
  } catch {
    return Config.parse({});
  }
}

/** Whether the user or the project has set a key, even to its default. */
export function isConfigured(root: string, key: keyof Config): boolean {
  return [userConfigPath(), projectConfigPath(root)].some((path) => key in readSettings(path));
}

/** Changes one key in a config file, and leaves its comments and layout as they are. */
export async function setConfigValue(path: string, key: string[], value: unknown): Promise<void> {
  readSettings(path);
  await writeAtomic(path, withJsoncValue(readRaw(path) ?? '', key, value));
}

/** Parses and validates the text of a config file; `path` names it in errors. */
export function parseSettings(text: string, path: string): Settings {
  const settings = parseJsonc(text, path) as Settings;
  const { data, error } = Config.safeParse(settings);
  if (error) {
    throw new UsageError(
      'bad-config',
      `${path}: ${describeIssues(error)}. The keys are in config.schema.json, which \`lemnos init\` puts beside it.`,
    );
  }
  // A repository that someone clones must not be able to send word of their work anywhere.
  if (data.notify.url && path !== userConfigPath()) {
    throw new UsageError(
      'bad-config',
      `${path}: a project may not name notify.url. Delete it there, and put it in your own ${userConfigPath()}.`,
    );
  }
  return settings;
}

function readSettings(path: string, read: FileReader = readRaw): Settings {
  return parseSettings(cleanText(read(path) ?? ''), path);
}

/** The keys that are replaced rather than merged, because part of an engine or a panel makes no sense in another. */
const REPLACED_WHOLE = /^\.(?:engine|engines\..+|review\.panels\..+)$/;

function overlay(base: Settings, top: Settings, path = ''): Settings {
  const merged = { ...base };
  for (const [key, value] of Object.entries(top)) {
    const [under, here] = [base[key], `${path}.${key}`];
    merged[key] =
      isObject(under) && isObject(value) && !REPLACED_WHOLE.test(here) ? overlay(under, value, here) : value;
  }
  return merged;
}
