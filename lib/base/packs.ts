import * as z from 'zod';

export const ToolsetName = z.enum([
  'workflow',
  'auto',
  'worker',
  'setup',
  'tasks',
  'mapping',
  'fleet',
  'ui',
  'delegation',
  'cpp',
  'graphics',
  'code',
  'models',
  'forge',
]);
export type ToolsetName = z.infer<typeof ToolsetName>;

/** The optional parts of the library, and the tool sets that their agents and skills call. */
const TOOLSETS_OF_PACKS = {
  pm: ['tasks', 'mapping', 'workflow', 'fleet'],
  code: ['code'],
  research: ['models'],
  cpp: ['cpp'],
  graphics: ['graphics'],
} satisfies Record<string, ToolsetName[]>;

export type Pack = keyof typeof TOOLSETS_OF_PACKS;
export const Pack = z.enum(Object.keys(TOOLSETS_OF_PACKS) as Pack[]);

/** Whether a project has an agent or a skill. One that names no pack is core, which every project has. */
export function isInstalled({ pack }: { pack?: Pack }, packs: Pack[]): boolean {
  return !pack || packs.includes(pack);
}

/** The names of the tool sets that agents get: those asked for, and those that the packs bring. */
export function toolsetsOf({ tools, packs }: { tools: ToolsetName[]; packs: Pack[] }): ToolsetName[] {
  return [...new Set([...tools, ...packs.flatMap((pack) => TOOLSETS_OF_PACKS[pack])])];
}
