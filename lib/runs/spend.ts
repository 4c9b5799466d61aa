import type { Usage } from '../engines/engine.ts';

/** The usage of any number of turns, with what `costUsd` leaves out. */
export interface Spend extends Usage {
  /** The tokens of turns that reported no cost. */
  unpricedTokens?: number;
  /** A turn reported neither its cost nor its tokens. */
  unreported?: boolean;
}

/** Spend as the `fleet_*` tools spell it. */
export interface SpendFields extends Pick<Spend, 'tokens' | 'unreported'> {
  cost_usd: number;
  unpriced_tokens?: number;
}

export function sumUsage(parts: Spend[]): Spend {
  const sum = (amountOf: (part: Spend) => number) => parts.reduce((total, part) => total + amountOf(part), 0);
  const unpricedTokens = sum(unpricedTokensOf);
  return {
    // Rounded, so that ten turns at $0.10 come to $1 and not a hair under.
    costUsd: Number(sum(({ costUsd }) => costUsd).toFixed(9)),
    tokens: sum(({ tokens }) => tokens),
    ...(unpricedTokens > 0 && { unpricedTokens }),
    ...(parts.some(({ unreported }) => unreported) && { unreported: true }),
  };
}

export function unpricedTokensOf({ costUsd, tokens, unpricedTokens }: Spend): number {
  return unpricedTokens ?? (costUsd === 0 ? tokens : 0);
}

/** Whether the cost of any part is unknown. */
export function hasUnknownCost(spend: Spend): boolean {
  return unpricedTokensOf(spend) > 0 || spend.unreported === true;
}

/** Whether a turn ran to a reply or an error without reporting any usage. An interrupted one may just not have begun. */
export function isUnreported({ costUsd, tokens }: Usage, end: { reply?: string; error?: string }): boolean {
  return costUsd + tokens === 0 && (end.reply ?? end.error) !== undefined;
}

export function toSpendFields({ costUsd, tokens, unpricedTokens, unreported }: Spend): SpendFields {
  return { cost_usd: costUsd, tokens, unpriced_tokens: unpricedTokens, unreported };
}

export function fromSpendFields({ cost_usd, tokens, unpriced_tokens, unreported }: SpendFields): Spend {
  return { costUsd: cost_usd, tokens, unpricedTokens: unpriced_tokens, unreported };
}
