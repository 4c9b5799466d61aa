// Reads from Codex's own log of a thread what its events leave out.
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { splitLines } from '../base/lines.ts';
import { tryJson } from '../base/text.ts';
import { Tokens } from './prices.ts';

const TokenCount = z.object({ info: z.object({ total_token_usage: Tokens }) });
const ToolOutput = z.object({ output: z.string() });

/** A thread's last totals. Codex prints none until a turn has succeeded. */
export async function loggedTokens(threadId: string): Promise<Tokens | undefined> {
  return (await entriesOf(threadId, 'total_token_usage', TokenCount)).at(-1)?.info.total_token_usage;
}

/** What a thread's commands printed. Codex prints no event for one that its sandbox refuses at once. */
export async function loggedOutputs(threadId: string): Promise<string[]> {
  return (await entriesOf(threadId, 'function_call_output', ToolOutput)).map(({ output }) => output);
}

/** Only lines that hold `marker` are parsed, since a log can be long. */
async function entriesOf<Entry>(threadId: string, marker: string, schema: z.ZodType<Entry>): Promise<Entry[]> {
  const folder = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'sessions');
  const log = (await readdir(folder, { recursive: true })).find((name) => name.endsWith(`${threadId}.jsonl`));
  if (!log) return [];
  const LogLine = z.object({ payload: schema });
  const entries: Entry[] = [];
  const read = splitLines((line) => {
    const entry = line.includes(marker) && LogLine.safeParse(tryJson(line)).data?.payload;
    if (entry) entries.push(entry);
  });
  for await (const chunk of createReadStream(join(folder, log), 'utf8')) read(chunk);
  return entries;
}
