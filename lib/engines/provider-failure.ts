import { oneLine, truncate } from '../base/text.ts';
import { type Agent, EngineError } from './engine.ts';
import { retryTimeIn } from './retry-time.ts';

/** A stated wait of more than this is a quota window, which Lemnos waits out itself, between turns. */
export const LONG_WAIT_MS = 60_000;
/** How often to ask about a quota window whose end nobody states. */
const UNSTATED_WINDOW_MS = 5 * 60_000;

/** Agent programs retry a provider for minutes. With a fallback at hand, this many retries are enough. */
export const RETRIES_BEFORE_FALLBACK = 1;
const MAX_RETRIES = 10;

const QUOTA_WINDOW = /(?:usage|session|weekly|daily|\d-hour) (?:limit|quota)|hit your limit/i;

/** Errors inside a stream have no status, and some programs keep it to themselves. The first match counts. */
const IMPLIED_STATUSES: [words: RegExp, status: number][] = [
  [/credit balance is too low|insufficient.(?:quota|credits|balance)|payment required/i, 402],
  [QUOTA_WINDOW, 429],
  [/rate.?limit|too many requests|quota|resource.exhausted|exhausted your capacity/i, 429],
  [/overloaded|at capacity|capacity is unavailable|high demand|(?:service|temporarily) unavailable/i, 503],
  [/internal server error|server had an error|error occurred while processing|bad gateway|malformed response/i, 503],
  [/stream disconnected|error sending request|unable to connect|fetch failed|socket hang up|timed out/i, 503],
  [/connection (?:error|failed|refused|reset|closed|lost)|\bE(?:CONNRESET|CONNREFUSED|AI_AGAIN|NOTFOUND)\b/i, 503],
];

/** A provider's failure, as far as an agent program passes it on. */
export interface ProviderFailure {
  message: string;
  status?: number;
  /** The provider's own answer. */
  body?: string;
  /** When the provider will answer again, in milliseconds since 1970. */
  retryAt?: number;
  /** The provider has asked for a long wait, of whatever length. */
  isWindow?: boolean;
}

/** What a provider's failure means for a turn. `signIn` says how to give this engine a key. */
export function providerError(failure: ProviderFailure, signIn: string, now = Date.now()): EngineError {
  const { message, body = '', isWindow = false } = failure;
  const cause = truncate(oneLine(message), 400);
  const status = statusOf(failure);
  if (status === 401) return new EngineError('set-up', `The provider refused your key (401: ${cause}). ${signIn}`);
  if (status === 403)
    return new EngineError('set-up', `The provider denied access (403: ${cause}). Name another model.`);
  if (status === 404) return new EngineError('set-up', `The provider has no such model (${cause}). Name another.`);

  const stated = Math.max(failure.retryAt ?? 0, retryTimeIn(`${message} ${body}`, now) ?? 0) || undefined;
  const retryAt = stated ?? (isWindow || QUOTA_WINDOW.test(message) ? now + UNSTATED_WINDOW_MS : undefined);
  // As with a rate limit, a fallback may still have some.
  if (status === 402)
    return new EngineError('rate-limit', `The provider says that your credit is used up: ${cause}`, retryAt);
  if (status === 429) return new EngineError('rate-limit', `The provider's rate limit was reached: ${cause}`, retryAt);
  if (status === 408 || (status ?? 0) >= 500)
    return new EngineError('outage', `The provider is not answering: ${cause}`, stated);
  return new EngineError('failed', `The turn failed: ${cause}`);
}

/** A failure that the agent's program is about to retry. So the program takes it to be passing, whatever its words. */
export function retriedError(failure: ProviderFailure, signIn: string, now = Date.now()): EngineError {
  const status = statusOf(failure);
  const isKnown = status === 401 || status === 402 || status === 429;
  return providerError({ ...failure, status: isKnown ? status : 503 }, signIn, now);
}

/** Whether to end a turn rather than let its program retry, for the `count`th time in a row. */
export function endsRetries({ kind, retryAt }: EngineError, count: number, agent: Agent, now = Date.now()): boolean {
  if (kind === 'set-up' || (retryAt ?? now) - now > LONG_WAIT_MS) return true;
  if (!agent.fallbacks?.length) return count > MAX_RETRIES;
  // A program that does not say how long it waits for a rate limit may be silent for hours.
  return count > RETRIES_BEFORE_FALLBACK || (kind === 'rate-limit' && retryAt === undefined);
}

function statusOf({ status, message }: ProviderFailure): number | undefined {
  const stated = status && status >= 400 ? status : /\b(?:status|code|error)\W{1,4}([45]\d\d)\b/i.exec(message)?.[1];
  const implied = IMPLIED_STATUSES.find(([words]) => words.test(message))?.[1];
  // Anthropic says with a 400 that the credit is used up.
  return Number(stated) === 400 && implied === 402 ? implied : Number(stated) || implied;
}
