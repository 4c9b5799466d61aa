// Works out a cost from tokens and the config's prices, for the engines that report none.
import * as z from 'zod';
import type { Price } from '../base/config-schema.ts';
import type { Usage } from './engine.ts';

/** Spelled as Codex reports them. The input includes the cached tokens. */
export const Tokens = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number(),
  output_tokens: z.number(),
});
export type Tokens = z.output<typeof Tokens>;

/** The price under `*` stands for every model without one of its own. */
export function priceOf(prices: Record<string, Price>, model = '*'): Price | undefined {
  return prices[model] ?? prices['*'];
}

export function usageOf(tokens: Tokens, price: Price = { input: 0, output: 0 }): Usage {
  const { cached_input_tokens: cached, output_tokens: output } = tokens;
  const fresh = tokens.input_tokens - cached;
  const microdollars = fresh * price.input + cached * (price.cachedInput ?? price.input) + output * price.output;
  return { costUsd: microdollars / 1e6, tokens: fresh + output };
}
