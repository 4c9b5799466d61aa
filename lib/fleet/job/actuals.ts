import { dollars, plural } from '../../base/text.ts';
import type { Usage } from '../../engines/engine.ts';
import { sumUsage } from '../../runs/state.ts';
import type { Comment, Ticket } from '../../tickets/ticket.ts';

const ACTUALS = /^fleet actuals:(?: cost ([\d.]+) USD)?(?:,? tokens (\d+))?/;

/** The comment that records spend on a ticket. Other tools read this wording. */
export function formatActuals({ costUsd, tokens }: Usage, agents: string[], models: string[]): string {
  const parts = [
    `cost ${costUsd.toFixed(4)} USD`,
    `tokens ${tokens}`,
    `agent ${agents.join('+')}`,
    ...(models.length ? [`model ${models.join('+')}`] : []),
  ];
  return `fleet actuals: ${parts.join(', ')}`;
}

/** What the comments say was spent; undefined when none does. */
export function readActuals(comments: Comment[]): Usage | undefined {
  const matches = comments.map(({ text }) => ACTUALS.exec(text)).filter((match) => match !== null);
  const parts = matches.map(([, cost = 0, tokens = 0]) => ({ costUsd: Number(cost), tokens: Number(tokens) }));
  return parts.length ? sumUsage(parts) : undefined;
}

export function describeEstimate(estimateUsd: number | null, samples: number): string {
  return estimateUsd === null
    ? 'No cost estimate yet: the fleet has finished no ticket here.'
    : `Estimated cost: ${dollars(estimateUsd)}, from ${plural(samples, 'finished ticket')}.`;
}

/** The mean cost of the tickets that the fleet has finished, and how many they are. */
export function meanCost(tickets: Ticket[]): { costUsd: number; samples: number } | undefined {
  const spent = tickets.flatMap(({ status, comments }) => (status === 'done' && readActuals(comments)) || []);
  return spent.length ? { costUsd: sumUsage(spent).costUsd / spent.length, samples: spent.length } : undefined;
}
