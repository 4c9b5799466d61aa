import * as z from 'zod';
import type { Price } from '../base/config-schema.ts';
import type { Command } from '../base/processes.ts';
import { loggedOutputs, loggedTokens } from './codex-log.ts';
import { codexSandboxArguments } from './codex-sandbox.ts';
import { activityText, type Engine, NO_USAGE, type Turn, type Usage, usageSince } from './engine.ts';
import { type EventReader, headlessCatalog, headlessTurn, vendorModel } from './headless.ts';
import { priceOf, Tokens, usageOf } from './prices.ts';
import { endsRetries, providerError, retriedError } from './provider-failure.ts';

const SIGN_IN = 'Run `codex login`.';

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
        ...(await codexSandboxArguments(command, turn)),
        ...(turn.access === 'read' ? ['--config=web_search="disabled"'] : []),
        ...(model ? [`--model=${model}`] : []),
        ...(effort ? [`--config=model_reasoning_effort=${JSON.stringify(effort)}`] : []),
      ];
      return headlessTurn(turn, (thread) => ({
        command: [...command, ...args, ...(thread ? ['resume', thread] : []), '-'],
        reader: eventReader(turn, priceOf(prices, model), totals),
      }));
    },
  };
}

function eventReader(turn: Turn, price: Price | undefined, totals: Map<string, Usage>): EventReader<Event> {
  const running = new Set<string>();
  let reply = '';
  let threadId: string | undefined;
  let before = NO_USAGE;
  let retries = 0;
  let hasEnded = false;
  let isCounting = false;
  // Codex prints nothing of an answer until it is whole.
  const report = (text: string) =>
    turn.onActivity({
      text: activityText(text),
      waiting: running.size > 0,
      unseen: true,
      retrying: retries > 0,
    });

  function count(tokens: Tokens, finishing: boolean): void {
    const total = usageOf(tokens, price);
    if (threadId) totals.set(threadId, total);
    turn.onUsage(usageSince(before, total), finishing);
  }

  async function countLogged(finishing: boolean): Promise<void> {
    isCounting = true;
    // Codex may keep no log, and that must not hide why the turn ended.
    const tokens = threadId && (await loggedTokens(threadId).catch(() => undefined));
    isCounting = false;
    if (tokens && (finishing || !hasEnded)) count(tokens, finishing);
  }

  function read(event: Event): string | undefined {
    switch (event.type) {
      case 'thread.started':
        threadId = event.thread_id;
        before = totals.get(threadId) ?? NO_USAGE;
        report('waiting for the model');
        return undefined;
      case 'turn.completed':
        hasEnded = true;
        count(event.usage, true);
        return reply;
      case 'turn.failed':
        throw providerError(event.error, SIGN_IN);
      case 'error': {
        // Any other error is repeated as the turn's failure.
        if (!event.message.startsWith('Reconnecting')) return undefined;
        // Codex gives up on a WebSocket by itself, and then uses HTTPS.
        const error = /\bwss?:\/\//.test(event.message) ? undefined : retriedError(event, SIGN_IN);
        if (error && endsRetries(error, ++retries, turn.agent)) throw error;
        report(event.message);
        return undefined;
      }
      default: {
        const { id, type, text, command } = event.item;
        // An item of this type is only a warning.
        if (type !== 'error') retries = 0;
        // A to-do list stays open for the whole turn, and is nothing to wait for.
        if (event.type === 'item.started' && type !== 'todo_list') running.add(id);
        // Codex prints its usage only at the end, which a runaway turn never reaches.
        if (running.has(id) && !isCounting) void countLogged(false);
        if (event.type === 'item.completed') running.delete(id);
        if (type === 'agent_message') reply = text ?? '';
        report(command ?? text ?? type);
        return undefined;
      }
    }
  }

  async function afterExit(hasReplied: boolean): Promise<void> {
    hasEnded = true;
    if (!hasReplied) await countLogged(true);
    if (!turn.sandbox || !threadId) return;
    for (const output of await loggedOutputs(threadId).catch(() => [])) turn.sandbox.sawOutput(output);
  }

  return { schema: Event, read, afterExit, conversation: () => threadId };
}
