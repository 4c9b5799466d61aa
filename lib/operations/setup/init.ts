import * as z from 'zod';
import { Pack } from '../../base/packs.ts';
import { describePrograms } from '../../engines/programs.ts';
import type { ChosenTiers } from '../../setup/first-init.ts';
import { install, removeInstallation } from '../../setup/init.ts';
import { Host, type HostEntry } from '../../setup/other-hosts.ts';
import { defineOperation } from '../operation.ts';

const input = z.object({ global: z.boolean().default(false).describe('for all your projects, not just this one') });

export const init = defineOperation({
  name: 'init',
  command: 'init',
  description: 'Add the slash commands to opencode. Safe to run again.',
  input: input.extend({
    with: z
      .array(Pack)
      .default([])
      .meta({ uniqueItems: true, description: `packs to add: ${Pack.options.join(', ')}` }),
    agents_md: z.boolean().default(false).describe('add a short section of workflow conventions to AGENTS.md'),
    template: z.enum(['cpp']).optional().describe('also start a project from this template'),
    name: z.string().optional().describe("the template project's name; the folder's when left out"),
    host: Host.optional().describe("instead, print the entry that gives this agent Lemnos's tools over MCP"),
    add: z.boolean().default(false).describe("with --host: add the entry to that agent's settings"),
  }),
  terminalOnly: true,
  handler: (options, { directory, warn, askPerson, signal, onProgress }) =>
    install(directory, options, warn, askPerson && { askPerson, signal, onProgress }),
  present: ({ files, programs = {}, tiers, host }, { add }) =>
    host
      ? describeEntry(host, add)
      : [
          files.length ? `Wrote\n${files.map((file) => `  ${file}`).join('\n')}` : 'Lemnos is set up already.',
          ...(tiers ? describeTiers(tiers) : [`Engines: ${describePrograms(programs)}.`]),
          'Open opencode, and type /quick with a small change. For a larger one, talk it over, then type /auto_task.\n`lemnos doctor` checks the set-up.',
        ].join('\n\n'),
});

export const uninstall = defineOperation({
  name: 'uninstall',
  command: 'uninstall',
  description: 'Remove what init added. Your documents, tickets, runs and settings stay.',
  input,
  terminalOnly: true,
  handler: (options, { directory }) => removeInstallation(directory, options),
  present: ({ files }) =>
    files.length ? `Removed\n${files.map((file) => `  ${file}`).join('\n')}` : 'There was nothing to remove.',
});

function describeTiers(tiers: ChosenTiers): string[] {
  const lines = Object.entries(tiers).map(([tier, model]) => `The ${tier} tier runs on ${model}.`);
  return lines.length ? [`${lines.join('\n')}\nTo change that, edit "tiers" in the config.`] : [];
}

function describeEntry({ file, entry, skill, added }: HostEntry, add: boolean): string {
  const lead = add
    ? added
      ? `Added to ${file}:`
      : `${file} has an entry already. The usual one is:`
    : `Put this in ${file}, or run again with --add:`;
  return `${lead}\n\n${entry}\nTo teach it when to delegate, copy ${skill} to its skills.`;
}
