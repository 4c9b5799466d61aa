import { setImmediate as afterPendingIo } from 'node:timers/promises';
import { type ClientContext, type ContentBlock, client, type StopReason } from '@agentclientprotocol/sdk/unstable';
import { untilAborted, waitAtMost } from '../../base/abort.ts';
import type { Price } from '../../base/config-schema.ts';
import type { Command } from '../../base/processes.ts';
import { EngineError, fullPrompt, REFUSAL, type Turn } from '../engine.ts';
import { priceOf } from '../prices.ts';
import { promptImages } from '../prompt-images.ts';
import { withAgent } from './connection.ts';
import { openSession, type Session } from './session.ts';
import { SessionWatch } from './session-watch.ts';
import { type SessionTotals, UsageMeter } from './usage.ts';

const START_MS = 120_000;
/** How long a cancelled agent has to say what it spent, before it is ended. */
const CANCEL_MS = 5000;
/** Some agents end their turn at a refused request, and are told to go on. */
const MAX_REFUSALS = 10;

const UNFINISHED: Record<string, string> = {
  max_tokens: "The reply was cut off at the model's limit. Keep it shorter.",
  max_turn_requests: 'The agent reached its own limit of requests for one turn.',
  refusal: 'The model refused to go on.',
  cancelled: 'The agent cancelled its turn.',
} satisfies Record<Exclude<StopReason, 'end_turn'>, string>;

export interface AcpAgent {
  command: Command;
  prices: Record<string, Price>;
  totalsBySession: Map<string, SessionTotals>;
}

/** Starts the agent, prompts it and returns its reply. However the turn ends, the agent is stopped and its cost counted. */
export async function takeTurn({ command, prices, totalsBySession }: AcpAgent, turn: Turn): Promise<string> {
  const ended = new AbortController();
  const signal = AbortSignal.any([turn.signal, ended.signal]);
  // Unset until the prompt is sent, because a session that is opened again first replays its history.
  let watch: SessionWatch | undefined;
  const app = client({ name: 'lemnos' })
    .onNotification('session/update', ({ params }) => watch?.see(params.update))
    .onRequest('session/request_permission', async ({ params, signal: withdrawn }) =>
      watch ? watch.answer(params, AbortSignal.any([signal, withdrawn])) : { outcome: { outcome: 'cancelled' } },
    );

  async function converse(agent: ClientContext): Promise<string> {
    const session = await waitAtMost(START_MS, signal, () => openSession(agent, turn));
    if (!session) {
      const cause = `\`${command.join(' ')}\` opened no session in ${START_MS / 1000} s`;
      throw new EngineError('set-up', `${cause}. Check that this command starts the agent in its ACP mode.`);
    }
    if (session.lasting) turn.onConversation?.(session.id);
    const meter = new UsageMeter(priceOf(prices, session.model), totalsBySession.get(session.id));
    totalsBySession.set(session.id, meter.totals);

    let prompt = firstPrompt(turn, session);
    for (let refusals = 0; ; refusals++) {
      watch = new SessionWatch(turn, meter, (error) => ended.abort(error));
      const response = await ask(agent, session.id, prompt, signal);
      meter.endPrompt(response?.usage);
      turn.onUsage(meter.usage, response?.stopReason === 'end_turn');
      signal.throwIfAborted();
      const reason = `${response?.stopReason}`;
      const gaveUp = watch.refused && (reason === 'cancelled' || (reason === 'end_turn' && !watch.reply));
      if (gaveUp && refusals < MAX_REFUSALS) prompt = [{ type: 'text', text: REFUSAL }];
      else if (reason === 'end_turn') return watch.reply;
      else throw new EngineError('failed', UNFINISHED[reason] ?? `The turn ended without a reply (${reason}).`);
    }
  }

  signal.throwIfAborted();
  turn.onActivity({ text: `starting ${command[0]}`, waiting: true });
  return withAgent(command, turn, app, converse).finally(() => ended.abort());
}

/** Sends a prompt, and cancels it when `signal` fires. Undefined when the agent does not answer that. */
async function ask(agent: ClientContext, sessionId: string, prompt: ContentBlock[], signal: AbortSignal) {
  signal.throwIfAborted();
  const response = agent.request('session/prompt', { sessionId, prompt });
  try {
    return await untilAborted(signal, () => response);
  } catch (error) {
    if (!signal.aborted) throw error;
    agent.notify('session/cancel', { sessionId }).catch(() => {});
    return await waitAtMost(CANCEL_MS, undefined, () => response).catch(() => undefined);
  } finally {
    // The SDK may hand over a response before the updates that came just ahead of it.
    await afterPendingIo();
  }
}

/** The text, and the images that it links to. */
function firstPrompt(turn: Turn, { continued, takesImages }: Session): ContentBlock[] {
  const text = continued && turn.continues ? turn.continues.prompt : fullPrompt(turn);
  const images = takesImages ? promptImages(text, turn.directory) : [];
  return [
    { type: 'text', text },
    ...images.map(({ mime, data }) => ({ type: 'image' as const, mimeType: mime, data })),
  ];
}
