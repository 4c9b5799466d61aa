import * as z from 'zod';
import { listAssets, readAsset } from '../../base/assets.ts';
import { loadConfig } from '../../base/config.ts';
import { Config } from '../../base/config-schema.ts';
import { readDefinition } from '../../base/front-matter.ts';
import { findRoot } from '../../base/project.ts';
import { agentDefinitions } from '../../engines/agent-definitions.ts';
import { inputSchema } from '../../operations/operation.ts';
import { loadOperations, toolsets } from '../../operations/table.ts';
import { readCommand } from '../../workflows/commands.ts';
import type { Manifest } from './channel.ts';

export async function buildManifest(directory: string): Promise<Manifest> {
  const root = findRoot(directory);
  const config = orElse(() => loadConfig(root), Config.parse({}));
  const operations = await loadOperations(config.tools.flatMap((name) => toolsets[name] ?? []));
  return {
    commands: listAssets(root, 'commands').map((name) => ({
      name,
      description: orElse(() => describeCommand(root, name), ''),
    })),
    agents: orElse(() => agentDefinitions(root), []).map(({ name, description, body, access }) => ({
      name,
      description,
      instructions: body,
      access,
    })),
    skills: listAssets(root, 'skills').flatMap((name) => orElse(() => [readSkill(root, name)], [])),
    tools: operations
      .filter(({ terminalOnly }) => !terminalOnly)
      .map((operation) => ({
        name: operation.name,
        description: operation.description,
        input: inputSchema(operation),
      })),
  };
}

function describeCommand(root: string, name: string): string {
  const { description, arguments: hint } = readCommand(root, name);
  return `${description}  ${hint}`.trim();
}

function readSkill(root: string, name: string): Manifest['skills'][number] {
  const asset = readAsset(root, 'skills', name);
  const { description, body } = readDefinition(asset, z.object({ description: z.string() }));
  return { name, description, path: asset.path, content: body };
}

/** A damaged file must not make the commands vanish: the first one typed will say what is wrong with it. */
function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
