import * as z from 'zod';

/** The optional parts of the library, and the tool sets that their agents and skills call. */
const TOOLSETS_OF_PACKS = {
  pm: ['tasks', 'mapping', 'workflow', 'fleet'],
  code: ['code'],
  research: ['models'],
  cpp: ['cpp'],
  graphics: ['graphics'],
};

export type Pack = keyof typeof TOOLSETS_OF_PACKS;
export const Pack = z.enum(Object.keys(TOOLSETS_OF_PACKS) as Pack[]);

/** What names no pack is core, which every project has. */
export function isInstalled({ pack }: { pack?: Pack }, packs: Pack[]): boolean {
  return !pack || packs.includes(pack);
}

/** The names of the tool sets that agents get: those asked for, and those that the packs bring. */
export function toolsetsOf({ tools, packs }: { tools: string[]; packs: Pack[] }): string[] {
  return [...new Set([...tools, ...packs.flatMap((pack) => TOOLSETS_OF_PACKS[pack])])];
}
