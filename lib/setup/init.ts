import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import {
  loadConfigOrDefaults,
  parseSettings,
  projectConfigPath,
  setConfigValue,
  userConfigHome,
  userConfigPath,
} from '../base/config.ts';
import { UsageError } from '../base/errors.ts';
import { createNew, portablePath, readText, writeAtomic } from '../base/files.ts';
import { packageRoot } from '../base/package.ts';
import type { Pack } from '../base/packs.ts';
import { findRoot, openProject } from '../base/project.ts';
import { isV1 } from '../engines/opencode/dialects.ts';
import { installedPrograms } from '../engines/programs.ts';
import { copyCppTemplate } from '../toolpacks/cpp/template.ts';
import { addSection, checkSection, removeSection } from './agents-section.ts';
import { type ChosenTiers, offerTiers, type Terminal } from './first-init.ts';
import { connectHost, type Host, type HostEntry } from './other-hosts.ts';
import { installPlugin, pluginFolder, pluginState, removeEmpty, removePlugin } from './plugin-files.ts';

export interface InitOptions {
  global: boolean;
  with: Pack[];
  agents_md: boolean;
  template?: 'cpp';
  name?: string;
  host?: Host;
  add: boolean;
}

export interface InitReport {
  files: string[];
  /** The version of each agent program, or null. */
  programs?: Record<string, string | null>;
  /** What a person chose at a terminal. It is there only when they were shown what init found. */
  tiers?: ChosenTiers;
  host?: HostEntry;
}

/** With a `terminal`, a first installation shows what it found and offers to map the tiers. */
export async function install(
  directory: string,
  { global, with: packs, agents_md, template, name, host, add }: InitOptions,
  warn: (message: string) => void,
  terminal?: Terminal,
): Promise<InitReport> {
  if (host) {
    const entry = await connectHost(host, findRoot(directory), add);
    return { files: entry.added ? [entry.file] : [], host: entry };
  }
  if (add) throw new UsageError('bad-arguments', '--add goes with --host. Name one, or leave --add out.');
  if (template && global) throw new UsageError('bad-arguments', 'A template is for one project. Leave --global out.');
  const paths = installPaths(global, directory);
  // Both of these refuse a damaged file, which must happen before anything is written.
  const allPacks = packsAfterAdding(packs, paths.config);
  if (agents_md) checkSection(paths.agentsMd);
  const copied = template && (await copyCppTemplate(directory, name ?? basename(directory)));
  if (copied?.kept.length) warn(`Kept what was there already: ${copied.kept.map(paths.shown).join(', ')}.`);
  const root = findRoot(directory);
  const config = loadConfigOrDefaults(root);
  const programs = await installedPrograms(config, directory);
  // The questions come before the plugin, so that after Ctrl-C the next init is still the first.
  const isFirst = pluginState(paths.plugin) === 'missing';
  const tiers = terminal && isFirst ? await offerTiers(openProject(root), programs, global, terminal) : undefined;
  const written = [...(copied?.written ?? []), ...(await installPlugin(paths.plugin, isV1(programs.opencode)))];
  if (!existsSync(paths.config)) {
    await createNew(paths.config, paths.starterConfig);
    written.push(paths.config);
  }
  if (readText(paths.schema) !== configSchema()) {
    await writeAtomic(paths.schema, configSchema());
    written.push(paths.schema);
  }
  if (allPacks) {
    await setConfigValue(paths.config, ['packs'], allPacks);
    written.push(paths.config);
  }
  for (const [tier, model] of Object.entries(tiers ?? {})) {
    await setConfigValue(paths.config, ['tiers', tier], model);
    written.push(paths.config);
  }
  if (agents_md && (await addSection(paths.agentsMd))) written.push(paths.agentsMd);
  return { files: [...new Set(written)].map(paths.shown), programs, tiers };
}

export async function removeInstallation(directory: string, { global }: { global: boolean }) {
  const paths = installPaths(global, directory);
  const section = (await removeSection(paths.agentsMd)) ? [`the Lemnos section of ${paths.shown(paths.agentsMd)}`] : [];
  const removed = await removePlugin(paths.plugin);
  // A config that the user has edited is theirs, and still needs its schema.
  if ((readText(paths.config) ?? paths.starterConfig) === paths.starterConfig) {
    const unused = [paths.config, paths.schema].filter((path) => existsSync(path));
    for (const path of unused) await rm(path);
    await removeEmpty([dirname(paths.config)]);
    removed.push(...unused);
  }
  return { files: [...removed.map(paths.shown), ...section] };
}

/** The new list of packs, or undefined if none is new. A project's list replaces the user's, so it starts as a copy. */
function packsAfterAdding(added: Pack[], config: string): Pack[] | undefined {
  if (added.length === 0) return undefined;
  const packsIn = (path: string) => parseSettings(readText(path) ?? '', path).packs as Pack[] | undefined;
  const own = packsIn(config);
  if (added.every((pack) => own?.includes(pack))) return undefined;
  return [...new Set([...(own ?? packsIn(userConfigPath()) ?? []), ...added])];
}

function installPaths(global: boolean, directory: string) {
  const root = global ? undefined : findRoot(directory);
  const config = root ? projectConfigPath(root) : userConfigPath();
  return {
    plugin: pluginFolder(root),
    config,
    agentsMd: join(root ?? join(userConfigHome(), 'opencode'), 'AGENTS.md'),
    schema: join(dirname(config), 'config.schema.json'),
    starterConfig: readText(join(packageRoot, 'templates', root ? 'project-config.jsonc' : 'user-config.jsonc')) ?? '',
    shown: (path: string) => (root ? portablePath(root, path) : path),
  };
}

function configSchema(): string {
  return readText(join(packageRoot, 'dist/config.schema.json')) ?? '';
}
