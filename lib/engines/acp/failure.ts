import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod';
import type { EngineError } from '../engine.ts';
import { providerFailure } from '../opencode/failure.ts';
import { Failure } from '../opencode/protocol.ts';
import { providerError, retriedError } from '../provider-failure.ts';

const AUTH_REQUIRED = -32000;
const SIGN_IN = "Start the agent's program on its own, and use its login.";

const OpencodeError = z.object({ errorName: z.string() });
const OpencodeRetry = z.object({ 'opencode/retry': z.object({ error: Failure, nextRetryAt: z.string().default('') }) });

/** The protocol has a code only for log-in. Gemini CLI gives the HTTP status as its code, and opencode a name. */
export function requestFailure({
  code,
  message,
  data,
}: {
  code: number;
  message: string;
  data?: unknown;
}): EngineError {
  if (code === AUTH_REQUIRED) return providerError({ status: 401, message }, SIGN_IN);
  const type = OpencodeError.safeParse(data).data?.errorName;
  const text = data && !type ? `${message} ${JSON.stringify(data)}` : message;
  const status = code >= 400 && code < 600 ? code : type ? providerFailure({ type, message }).status : undefined;
  return providerError({ status, message: text }, SIGN_IN);
}

/** The failure that the agent is about to retry. The protocol has no word for that, so each agent has its own. */
export function retriedFailure(update: SessionUpdate): EngineError | undefined {
  const retry = OpencodeRetry.safeParse(update._meta).data?.['opencode/retry'];
  if (retry) return retriedError(providerFailure(retry.error, Date.parse(retry.nextRetryAt) || undefined), SIGN_IN);
  const thought = update.sessionUpdate === 'agent_thought_chunk' && update.content.type === 'text' && update.content;
  const cause = thought && /^\[Retry \d+\/\d+\] (.+)/s.exec(thought.text)?.[1];
  return cause ? retriedError({ message: cause }, SIGN_IN) : undefined;
}
