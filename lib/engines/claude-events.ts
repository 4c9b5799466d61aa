import * as z from 'zod';
import { oneLine } from '../base/text.ts';
import { activityText, EngineError, type Turn } from './engine.ts';
import type { EventReader } from './headless.ts';
import { endsRetries, providerError, retriedError } from './provider-failure.ts';
import { joinParts } from './reply-parts.ts';

const SIGN_IN = 'Start claude and type /login.';

const Tokens = z
  .object({ input_tokens: z.number(), output_tokens: z.number(), cache_creation_input_tokens: z.number().nullish() })
  .transform((usage) => usage.input_tokens + usage.output_tokens + (usage.cache_creation_input_tokens ?? 0));

const Block = z.object({
  id: z.string().optional(),
  name: z.string().optional(),
  text: z.string().optional(),
  tool_use_id: z.string().optional(),
});

const Event = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('stream_event'),
    event: z.object({ delta: z.object({ stop_reason: z.string().nullish() }).optional() }),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  z.discriminatedUnion('subtype', [
    z.object({ type: z.literal('system'), subtype: z.literal('init'), session_id: z.string() }),
    z.object({
      type: z.literal('system'),
      subtype: z.literal('api_retry'),
      attempt: z.number(),
      retry_delay_ms: z.number(),
      error_status: z.number().nullable(),
      error: z.string(),
    }),
  ]),
  z.object({
    type: z.literal('assistant'),
    parent_tool_use_id: z.string().nullish(),
    message: z.object({ id: z.string(), content: z.array(Block), usage: Tokens }),
  }),
  z.object({
    type: z.literal('user'),
    isSynthetic: z.boolean().optional(),
    message: z.object({ content: z.array(Block) }),
  }),
  z.object({
    type: z.literal('result'),
    subtype: z.string(),
    is_error: z.boolean(),
    result: z.string().default(''),
    stop_reason: z.string().nullish(),
    errors: z.array(z.string()).default([]),
    api_error_status: z.number().nullish(),
    startup_failure_reason: z.string().nullish(),
    total_cost_usd: z.number(),
    usage: Tokens,
  }),
]);
type Event = z.output<typeof Event>;
type Result = Extract<Event, { type: 'result' }>;

/** Reads what Claude Code prints in one turn. `costs` holds each conversation's cost so far. */
export function eventReader(turn: Turn, costs: Map<string, number>): EventReader<Event> {
  const runningTools = new Set<string>();
  // One message comes as several events, each with its usage.
  const tokensByMessage = new Map<string, number>();
  let latest = 'waiting for the model';
  let sessionId: string | undefined;
  let costBefore = 0;
  // The reply so far. There are several parts when Claude Code has asked a model that was cut off to go on.
  let parts = [''];
  let stopReason: string | undefined;
  let hasRetried = false;
  let quotaResetsAt: number | undefined;

  function read(event: Event): string | undefined {
    switch (event.type) {
      case 'stream_event':
        stopReason = event.event.delta?.stop_reason ?? stopReason;
        break;
      case 'rate_limit_event': {
        const { status, resetsAt } = event.rate_limit_info;
        quotaResetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
        break;
      }
      case 'system':
        if (event.subtype === 'init') {
          sessionId = event.session_id;
          costBefore = costs.get(sessionId) ?? 0;
        } else noteRetry(event);
        break;
      case 'assistant':
        noteMessage(event);
        break;
      case 'user':
        for (const { tool_use_id = '' } of event.message.content) runningTools.delete(tool_use_id);
        parts = event.isSynthetic && stopReason !== 'end_turn' ? [...parts, ''] : [''];
        break;
      case 'result':
        return finish(event);
    }
    turn.onActivity({ text: activityText(latest), waiting: runningTools.size > 0 });
    return undefined;
  }

  function noteRetry({
    error: message,
    error_status,
    retry_delay_ms,
    attempt,
  }: Extract<Event, { subtype: 'api_retry' }>) {
    const error = retriedError(
      { message, status: error_status ?? undefined, retryAt: Date.now() + retry_delay_ms },
      SIGN_IN,
    );
    if (endsRetries(error, attempt, turn.agent)) throw error;
    hasRetried = true;
    latest = `retrying: ${message}`;
  }

  function noteMessage({ message, parent_tool_use_id: isSubagent }: Extract<Event, { type: 'assistant' }>): void {
    for (const { id, name, text } of message.content) {
      if (id && name) runningTools.add(id);
      if (text && !isSubagent) parts.push(parts.pop() + text);
      latest = name ?? text ?? latest;
    }
    tokensByMessage.set(message.id, message.usage);
    turn.onUsage({ costUsd: 0, tokens: [...tokensByMessage.values()].reduce((a, b) => a + b) }, !runningTools.size);
  }

  function finish(event: Result): string {
    const isAtBudget = event.subtype === 'error_max_budget_usd';
    // A failed request, too, has the subtype "success".
    const hasReplied = isAtBudget ? event.stop_reason === 'end_turn' : !event.is_error && event.subtype === 'success';
    if (sessionId) costs.set(sessionId, event.total_cost_usd);
    turn.onUsage({ costUsd: event.total_cost_usd - costBefore, tokens: event.usage }, hasReplied || !isAtBudget);
    if (hasReplied) return joinParts(event.result ? parts.with(-1, event.result) : parts);
    // Claude Code does not retry when the provider asks for a long wait, nor say how long that is.
    const isWindow = event.api_error_status === 429 && !hasRetried;
    throw failure(event, quotaResetsAt, isWindow);
  }

  return { schema: Event, read, conversation: () => sessionId };
}

function failure(event: Result, retryAt: number | undefined, isWindow: boolean): EngineError {
  const { api_error_status: status, result, errors, subtype } = event;
  const message = result || errors.join(' ') || subtype;
  if (event.startup_failure_reason) return new EngineError('set-up', `Claude Code did not start: ${oneLine(message)}`);
  if (!status && /\/login\b/.test(message))
    return new EngineError('set-up', `Claude Code is not signed in. ${SIGN_IN}`);
  return providerError({ message, status: status ?? undefined, retryAt, isWindow }, SIGN_IN);
}
