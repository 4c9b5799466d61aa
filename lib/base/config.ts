import { homedir } from 'node:os';
import { join } from 'node:path';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { Config } from './config-schema.ts';
import { describeIssues, UsageError } from './errors.ts';
import { readRaw, readText, writeAtomic } from './files.ts';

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

/** Changes one key in a config file, and leaves its comments and layout as they are. */
export async function setConfigValue(path: string, key: string[], value: unknown): Promise<void> {
  readSettings(path);
  const [, bom = '', text = ''] = /^(\uFEFF?)(.*)$/s.exec(readRaw(path) ?? '{}\n') ?? [];
  const edits = modify(text, key, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  await writeAtomic(path, bom + applyEdits(text, edits));
}

/** Parses and validates the text of a config file; `path` names it in errors. */
export function parseSettings(text: string, path: string): Settings {
  const errors: ParseError[] = [];
  const settings = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    const cause = printParseErrorCode(errors[0].error);
    throw new UsageError('bad-config', `${path} is not valid JSON: ${cause} on line ${line}. Correct that line.`);
  }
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
    // Half of one engine's settings make no sense under another.
    merged[key] = key !== 'engine' && isSettings(under) && isSettings(value) ? overlay(under, value) : value;
  }
  return merged;
}

function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
