import * as z from 'zod';
import type { Price } from '../base/config-schema.ts';
import type { Command } from '../base/processes.ts';
import { oneLine, truncate } from '../base/text.ts';
import { codexSandboxArguments } from './codex-sandbox.ts';
import { loggedTokens, Tokens, usageOf } from './codex-usage.ts';
import { type Engine, type EngineError, NO_USAGE, providerError, type Turn, type Usage, usageSince } from './engine.ts';
import { type EventReader, headlessCatalog, headlessTurn, vendorModel } from './headless.ts';

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({
    type: z.enum(['item.started', 'item.updated', 'item.completed']),
    item: z.object({ id: z.string(), type: z.string(), text: z.string().optional(), command: z.string().optional() }),
  }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('turn.completed'), usage: Tokens }),
]);
type Event = z.output<typeof Event>;

/** Codex, as `codex exec`. It reports tokens only, so its cost is unknown without `prices`. */
export function codexEngine(command: Command, root: string, prices: Record<string, Price>): Engine {
  // Codex states the tokens of a whole thread.
  const totals = new Map<string, Usage>();
  return {
    catalog: () => headlessCatalog('codex', command, root),
    close: async () => {},
    async run(turn) {
      const { model, effort } = vendorModel('openai', turn.agent.model);
      const args = [
        ...['exec', '--json', '--skip-git-repo-check'],
        ...(await codexSandboxArguments(turn)),
        ...(turn.access === 'read' ? ['--config=web_search="disabled"'] : []),
        ...(model ? [`--model=${model}`] : []),
        ...(effort ? [`--config=model_reasoning_effort=${JSON.stringify(effort)}`] : []),
      ];
      return headlessTurn(turn, (thread) => ({
        command: [...command, ...args, ...(thread ? ['resume', thread] : []), '-'],
        reader: eventReader(turn, prices[model ?? '*'] ?? prices['*'], totals),
      }));
    },
  };
}

function eventReader(turn: Turn, price: Price | undefined, totals: Map<string, Usage>): EventReader<Event> {
  const running = new Set<string>();
  let reply = '';
  let threadId: string | undefined;
  let before = NO_USAGE;
  const report = (text: string) => turn.onActivity({ text: truncate(oneLine(text), 200), waiting: running.size > 0 });

  function count(tokens: Tokens): void {
    const total = usageOf(tokens, price);
    if (threadId) totals.set(threadId, total);
    turn.onUsage(usageSince(before, total), true);
  }

  function read(event: Event): string | undefined {
    switch (event.type) {
      case 'thread.started':
        threadId = event.thread_id;
        before = totals.get(threadId) ?? NO_USAGE;
        return undefined;
      case 'turn.completed':
        count(event.usage);
        return reply;
      case 'turn.failed':
        throw failure(event.error.message);
      case 'error': {
        // Codex is about to retry, which cannot mend a wrong key.
        const error = failure(event.message);
        if (error.kind === 'set-up') throw error;
        report(event.message);
        return undefined;
      }
      default: {
        const { id, type, text, command } = event.item;
        // A to-do list stays open for the whole turn, and is nothing to wait for.
        if (event.type === 'item.started' && type !== 'todo_list') running.add(id);
        if (event.type === 'item.completed') running.delete(id);
        if (type === 'agent_message') reply = text ?? '';
        report(command ?? text ?? type);
        return undefined;
      }
    }
  }

  async function countUnfinished(): Promise<void> {
    // Codex may keep no log, and that must not hide why the turn ended.
    const tokens = threadId && (await loggedTokens(threadId).catch(() => undefined));
    if (tokens) count(tokens);
  }

  return { schema: Event, read, countUnfinished, conversation: () => threadId };
}

/** Codex gives the status only in words. */
function failure(message: string): EngineError {
  const stated = /\bstatus:? (\d{3})\b/.exec(message)?.[1];
  const implied = /usage limit|rate limit|quota/i.test(message)
    ? 429
    : /high demand|stream disconnected|error sending request|connection failed/i.test(message)
      ? 503
      : undefined;
  return providerError(stated ? Number(stated) : implied, message, 'Run `codex login`.');
}
