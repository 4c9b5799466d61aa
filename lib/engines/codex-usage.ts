import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { Tokens } from './prices.ts';

const TokenCount = z.object({ payload: z.object({ info: z.object({ total_token_usage: Tokens }) }) });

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
