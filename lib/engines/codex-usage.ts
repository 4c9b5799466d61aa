import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { Price } from '../base/config-schema.ts';
import type { Usage } from './engine.ts';

export const Tokens = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number(),
  output_tokens: z.number(),
});
export type Tokens = z.output<typeof Tokens>;

const TokenCount = z.object({ payload: z.object({ info: z.object({ total_token_usage: Tokens }) }) });

export function usageOf(tokens: Tokens, price: Price = { input: 0, output: 0 }): Usage {
  const { cached_input_tokens: cached, output_tokens: output } = tokens;
  const fresh = tokens.input_tokens - cached;
  const microdollars = fresh * price.input + cached * (price.cachedInput ?? price.input) + output * price.output;
  return { costUsd: microdollars / 1e6, tokens: fresh + output };
}

/** A thread's last totals in Codex's own log. Codex prints none until a turn has succeeded. */
export async function loggedTokens(threadId: string): Promise<Tokens | undefined> {
  const folder = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'sessions');
  const log = (await readdir(folder, { recursive: true })).find((name) => name.endsWith(`${threadId}.jsonl`));
  if (!log) return undefined;
  let tokens: Tokens | undefined;
  for await (const line of createInterface({ input: createReadStream(join(folder, log)) })) {
    // A kill may have cut the last line short, which this parser takes without throwing.
    const count = line.includes('total_token_usage') ? TokenCount.safeParse(parse(line)).data : undefined;
    tokens = count?.payload.info.total_token_usage ?? tokens;
  }
  return tokens;
}
