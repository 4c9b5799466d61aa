import * as z from 'zod';
import { findShippedAsset, listAssets, readAsset } from '../base/assets.ts';
import { readDefinition } from '../base/front-matter.ts';
import type { Roles } from '../engines/agent-resolver.ts';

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
  const own = readDefinition(readAsset(root, 'commands', name), CommandFrontMatter);
  const shipped = findShippedAsset('commands', name);
  const {
    description = '',
    arguments: hint = '',
    runs = '',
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

export function listCommands(root: string): SlashCommand[] {
  return listAssets(root, 'commands').map((name) => readCommand(root, name));
}
