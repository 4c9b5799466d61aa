import { join } from 'node:path';
import * as z from 'zod';
import { findAsset, findShippedAsset, listAssets, listModules, readAsset } from '../base/assets.ts';
import { UsageError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { readDefinition } from '../base/front-matter.ts';
import type { Roles } from '../engines/agent-resolver.ts';

/** The word after `lemnos` that starts a command of the project's own. */
export const RUN = 'run';

const CommandFrontMatter = z.object({
  description: z.string().optional(),
  /** A hint of what to type after the command. */
  arguments: z.string().optional(),
  /** The words after `lemnos` that it stands for. */
  runs: z.string().optional(),
  /** The default agent of each role. */
  agents: z.record(z.string(), z.string()).default({}),
});

export type SlashCommand = Required<z.output<typeof CommandFrontMatter>> & { name: string };

/** A command's front matter. A project's own file may leave out whatever it does not change. */
export function readCommand(root: string, name: string): SlashCommand {
  const shipped = findShippedAsset('commands', name);
  const module = !shipped && listModules(root).get(name);
  if (module) return describeModule(root, name, module);
  const own = readDefinition(readAsset(root, 'commands', name), CommandFrontMatter);
  const {
    description = '',
    arguments: hint = '',
    runs = `${RUN} ${name}`,
    agents,
  } = { ...(shipped && readDefinition(shipped, CommandFrontMatter)) };
  return {
    name,
    description: own.description ?? description,
    arguments: own.arguments ?? hint,
    runs: own.runs ?? runs,
    agents: { ...agents, ...own.agents },
  };
}

/** The roles of a command, with what the user chose for some of them. */
export function rolesOf(root: string, command: string, choices: Record<string, string | undefined> = {}): Roles {
  const { agents } = readCommand(root, command);
  return Object.fromEntries(Object.entries(agents).map(([role, agent]) => [role, { agent, choice: choices[role] }]));
}

export function commandNames(root: string): string[] {
  return [...new Set([...listAssets(root, 'commands'), ...listModules(root).keys()])].sort();
}

/** The commands that can be read. A broken one says what is wrong with it when it is typed, and harms no other. */
export function listCommands(root: string): SlashCommand[] {
  return commandNames(root).flatMap((name) => {
    try {
      return readCommand(root, name);
    } catch {
      return [];
    }
  });
}

export function isOwnCommand({ name, runs }: SlashCommand): boolean {
  return runs === `${RUN} ${name}`;
}

/** A module is described by its first comment, because loading it would run its code. */
function describeModule(root: string, name: string, path: string): SlashCommand {
  if (findAsset(root, 'commands', name))
    throw new UsageError('bad-command', `${path} and .lemnos/commands/${name}.md both define /${name}. Rename one.`);
  const description = /^\/\/ *(?!@ts-)(\S.*)/m.exec(readText(join(root, path)) ?? '')?.[1] ?? `Run ${path}`;
  return { name, description, arguments: '', runs: `${RUN} ${name}`, agents: {} };
}
