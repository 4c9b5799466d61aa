import { dirname } from 'node:path';
import * as z from 'zod';
import { listAssets, readAsset } from '../../base/assets.ts';
import { isConfigured, loadConfigOrDefaults } from '../../base/config.ts';
import type { Config } from '../../base/config-schema.ts';
import { readDefinition } from '../../base/front-matter.ts';
import { isInstalled, Pack, toolsetsOf } from '../../base/packs.ts';
import { findRoot, type Project } from '../../base/project.ts';
import { render } from '../../documents/templates.ts';
import { agentDefinitions, tierModels } from '../../engines/agent-definitions.ts';
import { isOpencodeModel } from '../../engines/opencode/model-name.ts';
import { inputSchema, type Operation } from '../../operations/operation.ts';
import { loadOperations, toolsets } from '../../operations/table.ts';
import { locate } from '../../tickets/location.ts';
import { STAGES, skillOf } from '../../tickets/stages.ts';
import { commandNames, readCommand } from '../../workflows/commands.ts';
import type { Manifest } from './channel.ts';

const SUBAGENT = 'subagent' as const;

export async function buildManifest(directory: string): Promise<Manifest> {
  const root = findRoot(directory);
  const config = loadConfigOrDefaults(root);
  const operations = await loadOperations(toolsetsOf(config).map((name) => toolsets[name]));
  return {
    commands: commandNames(root).map((name) => ({
      name,
      description: orElse(() => describeCommand(root, name), ''),
    })),
    agents: orElse(() => listAgents(root, config), []),
    skills: listAssets(root, 'skills').flatMap((name) => orElse(() => readSkill(root, name, config), [])),
    tools: operations
      .filter(({ terminalOnly }) => !terminalOnly)
      .map((operation) => ({
        name: operation.name,
        description: operation.description,
        input: inputSchema(operation),
      })),
    ticketTools: orElse(() => ticketToolsOf({ root, config }, operations), undefined),
    sharedSystem: orElse(() => render(root, 'templates/shared-system', {}).trim(), ''),
  };
}

/** Without a store, only the tool that creates one is of any use. Tools that the config asks for are always offered. */
function ticketToolsOf(project: Project, operations: Operation[]): Manifest['ticketTools'] {
  const { packs } = project.config;
  if (isConfigured(project.root, 'tools') || toolsetsOf({ tools: [], packs }).includes('tasks')) return undefined;
  const names = operations.map(({ name }) => name).filter((name) => name.startsWith('task_') && name !== 'task_create');
  return { names, store: dirname(locate(project, undefined, () => {}).folder) };
}

function describeCommand(root: string, name: string): string {
  const { description, arguments: hint } = readCommand(root, name);
  return `${description}  ${hint}`.trim();
}

/** opencode knows no aliases, so each is listed as an agent, unless a real one has its name. */
function listAgents(root: string, config: Config): Manifest['agents'] {
  const definitions = agentDefinitions(root, config).filter((agent) => isInstalled(agent, config.packs));
  const isFree = (alias: string) => !definitions.some(({ name }) => name === alias);
  return definitions.flatMap(({ name, description, body: instructions, access, chat, aliases, tier }) =>
    [
      { name, description, mode: chat ? ('all' as const) : SUBAGENT },
      ...aliases
        .filter(isFree)
        .map((alias) => ({ name: alias, description: `Another name for ${name}.`, mode: SUBAGENT })),
    ].map((naming) => ({ ...naming, instructions, access, model: tierModels(config, tier).find(isOpencodeModel) })),
  );
}

/** Nothing, when its pack is not installed. */
function readSkill(root: string, name: string, { packs }: Config): Manifest['skills'] {
  const asset = readAsset(root, 'skills', name);
  const skill = readDefinition(asset, z.object({ description: z.string(), pack: Pack.optional() }));
  // The stages' skills come with the prompts of their stages.
  const listed = !STAGES.map(skillOf).includes(name);
  return isInstalled(skill, packs)
    ? [{ name, description: skill.description, path: asset.path, content: skill.body, listed }]
    : [];
}

/** A damaged file must not make the commands vanish: the first one typed will say what is wrong with it. */
function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
