import * as z from 'zod';
import { listAssets, readAsset } from '../base/assets.ts';
import { Tier } from '../base/config-schema.ts';
import { readDefinition } from '../base/front-matter.ts';

const AgentFrontMatter = z.object({
  description: z.string().default(''),
  tier: Tier.default('medium'),
  /** What the agent may do when used on its own. In a workflow, the step decides. */
  access: z.enum(['read', 'research', 'write']).default('read'),
  aliases: z.array(z.string()).default([]),
});

export type AgentDefinition = z.output<typeof AgentFrontMatter> & { name: string; body: string };

/** The shipped agents, and the project's own in `.lemnos/agents`. */
export function agentDefinitions(root: string): AgentDefinition[] {
  return listAssets(root, 'agents').map((name) => ({
    name,
    ...readDefinition(readAsset(root, 'agents', name), AgentFrontMatter),
  }));
}
