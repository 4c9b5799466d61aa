import type { UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod';
import type { Price } from '../../base/config-schema.ts';
import type { Usage } from '../engine.ts';
import { type Tokens, usageOf } from '../prices.ts';

/** What an agent reports for a whole session, and a later turn in it must not count again. */
export interface SessionTotals {
  costUsd: number;
  contextTokens: number;
}

const count = z.number().min(0);
const PromptUsage = z.object({ totalTokens: count, outputTokens: count, cachedReadTokens: count.nullish() });

/** Adds up one turn's usage. Each part is optional in the protocol. */
export class UsageMeter {
  readonly totals: SessionTotals;
  readonly #costBefore: number;
  readonly #price: Price | undefined;
  readonly #tokens: Tokens = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
  /** How far the context has grown in this prompt. That is the least that it has used, until the agent says more. */
  #growth = 0;

  constructor(price: Price | undefined, before: SessionTotals = { costUsd: 0, contextTokens: 0 }) {
    this.totals = { ...before };
    this.#costBefore = before.costUsd;
    this.#price = price;
  }

  get usage(): Usage {
    const priced = usageOf({ ...this.#tokens, input_tokens: this.#tokens.input_tokens + this.#growth }, this.#price);
    return { ...priced, costUsd: this.totals.costUsd - this.#costBefore || priced.costUsd };
  }

  update({ used, cost }: UsageUpdate): void {
    this.#growth += Math.max(used - this.totals.contextTokens, 0);
    this.totals.contextTokens = used;
    if (cost?.currency === 'USD') this.totals.costUsd = Math.max(cost.amount, this.totals.costUsd);
  }

  endPrompt(reported: unknown): void {
    const { data: usage } = PromptUsage.safeParse(reported);
    // Agents differ on whether their input includes cached tokens, but their total always does.
    this.#tokens.input_tokens += usage ? usage.totalTokens - usage.outputTokens : this.#growth;
    this.#tokens.cached_input_tokens += usage?.cachedReadTokens ?? 0;
    this.#tokens.output_tokens += usage?.outputTokens ?? 0;
    this.#growth = 0;
  }
}
