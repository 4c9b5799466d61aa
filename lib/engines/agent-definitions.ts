import * as z from 'zod';
import { findAsset, listAssets, readAsset } from '../base/assets.ts';
import { loadConfig } from '../base/config.ts';
import { type Config, TIERS, Tier } from '../base/config-schema.ts';
import type { FileReader } from '../base/files.ts';
import { readDefinition } from '../base/front-matter.ts';
import { Pack } from '../base/packs.ts';

const AgentFrontMatter = z.object({
  description: z.string().default(''),
  tier: Tier.default('medium'),
  /** The agent takes the highest tier whose model is from another vendor than this tier's, where there is one. */
  otherVendorThan: Tier.optional(),
  /** What the agent may do when used on its own. In a workflow, the step decides. */
  access: z.enum(['read', 'research', 'write']).default('read'),
  /** A person may choose it as the agent of their chat, and not only mention it. */
  chat: z.boolean().default(false),
  aliases: z.array(z.string()).default([]),
  /** Only decides whether a host lists the agent. A workflow may name any. */
  pack: Pack.optional(),
});

export type AgentDefinition = z.output<typeof AgentFrontMatter> & { name: string; body: string };

/** The shipped agents, and the project's own in `.lemnos/agents`. */
export function agentDefinitions(
  root: string,
  config: Config = loadConfig(root),
  read?: FileReader,
): AgentDefinition[] {
  const exists = (name: string) => findAsset(root, 'agents', name, read);
  return listAssets(root, 'agents')
    .filter(exists)
    .map((name) => {
      const definition = readDefinition(readAsset(root, 'agents', name, read), AgentFrontMatter);
      const { otherVendorThan, tier } = definition;
      return { ...definition, name, tier: (otherVendorThan && tierOfAnotherVendor(otherVendorThan, config)) ?? tier };
    });
}

/** A tier's models, in the order in which they are tried. */
export function tierModels({ tiers }: Config, tier: Tier): string[] {
  return [tiers[tier] ?? []].flat();
}

function tierOfAnotherVendor(than: Tier, config: Config): Tier | undefined {
  const vendor = vendorOf(tierModels(config, than)[0]);
  return vendor ? TIERS.findLast((tier) => (vendorOf(tierModels(config, tier)[0]) ?? vendor) !== vendor) : undefined;
}

/** The first word of the model's own name. Its provider would not do, since one may resell many vendors. */
function vendorOf(model: string | undefined): string | undefined {
  return model
    ?.toLowerCase()
    .split('/')
    .at(-1)
    ?.match(/[a-z]+/)?.[0];
}
