import { dollars, plural } from '../../base/text.ts';
import { hasUnknownCost, type Spend, sumUsage, unpricedTokensOf } from '../../runs/spend.ts';
import type { Comment, Ticket } from '../../tickets/ticket.ts';

const ACTUALS = /^fleet actuals:(?: cost ([\d.]+) USD)?(?:,? tokens (\d+))?/;
const UNPRICED = /, unpriced tokens (\d+)/;
const UNREPORTED = 'some turns reported no usage';

/** The comment that records spend on a ticket. Other tools read this wording, in which what is unknown is left out. */
export function formatActuals(spend: Spend, agents: string[], models: string[]): string {
  const { costUsd, tokens, unpricedTokens, unreported } = spend;
  const parts = [
    (costUsd > 0 || !hasUnknownCost(spend)) && `cost ${costUsd.toFixed(4)} USD`,
    (tokens > 0 || !unreported) && `tokens ${tokens}`,
    `agent ${agents.join('+')}`,
    models.length && `model ${models.join('+')}`,
    costUsd > 0 && unpricedTokens && `unpriced tokens ${unpricedTokens}`,
    unreported && UNREPORTED,
  ];
  return `fleet actuals: ${parts.filter(Boolean).join(', ')}`;
}

/** What the comments say was spent; undefined when none does. */
export function readActuals(comments: Comment[]): Spend | undefined {
  const parts = comments.flatMap(({ text }): Spend | [] => {
    const [isActuals, cost = 0, tokens = 0] = ACTUALS.exec(text) ?? [];
    if (!isActuals) return [];
    const unpricedTokens = Number(UNPRICED.exec(text)?.[1]) || undefined;
    return { costUsd: Number(cost), tokens: Number(tokens), unpricedTokens, unreported: text.endsWith(UNREPORTED) };
  });
  return parts.length ? sumUsage(parts) : undefined;
}

/** What `recorded` lacks of `total`; undefined when it lacks nothing. */
export function unrecordedSpend(total: Spend, recorded: Spend | undefined): Spend | undefined {
  if (!recorded) return total;
  const rest = {
    costUsd: Math.max(0, total.costUsd - recorded.costUsd),
    tokens: Math.max(0, total.tokens - recorded.tokens),
    unpricedTokens: Math.max(0, unpricedTokensOf(total) - unpricedTokensOf(recorded)),
    unreported: total.unreported && !recorded.unreported,
  };
  return rest.tokens > 0 || rest.costUsd >= 0.0001 || rest.unreported ? rest : undefined;
}

export function describeEstimate(estimateUsd: number | null, samples: number): string {
  return estimateUsd === null
    ? 'No cost estimate yet: the fleet has finished no ticket of known cost here.'
    : `Estimated cost: ${dollars(estimateUsd)}, from ${plural(samples, 'finished ticket')}.`;
}

/** The mean cost of the tickets that the fleet has finished at a known cost, and how many they are. */
export function meanCost(tickets: Ticket[]): { costUsd: number; samples: number } | undefined {
  const spent = tickets
    .flatMap(({ status, comments }) => (status === 'done' && readActuals(comments)) || [])
    .filter(({ costUsd }) => costUsd > 0);
  return spent.length ? { costUsd: sumUsage(spent).costUsd / spent.length, samples: spent.length } : undefined;
}
