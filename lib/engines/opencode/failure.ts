import type { EngineError } from '../engine.ts';
import { type ProviderFailure, providerError, retriedError } from '../provider-failure.ts';
import type { Failure } from './protocol.ts';

const SIGN_IN = 'Start opencode and type /connect.';

const IMPLIED_STATUSES: [type: RegExp, status: number][] = [
  [/^provider\.auth$/, 401],
  [/^provider\.rate-limit$/, 429],
  [/^provider\.(?:quota|[\w-]+-limit)$/, 402],
  [/^provider\.(?:transport|timeout|internal)$/, 503],
];

export function engineError(failure: Failure): EngineError {
  return providerError(providerFailure(failure), SIGN_IN);
}

/** A failure that opencode will retry at the time `at`. */
export function retryError(failure: Failure, at: number | undefined): EngineError {
  return retriedError(providerFailure(failure, at), SIGN_IN);
}

export function providerFailure(failure: Failure, retryAt?: number): ProviderFailure {
  const { type, status, message, retryAfterMs, response } = failure;
  const implied = IMPLIED_STATUSES.find(([pattern]) => pattern.test(type))?.[1];
  return {
    message,
    body: response?.body,
    // opencode counts a 403 as a matter of log-in, which it seldom is.
    status: status === 403 ? status : (implied ?? status),
    // v2 itself waits 15 minutes at most, whatever the provider asks for.
    retryAt: retryAfterMs ? Date.now() + retryAfterMs : retryAt,
  };
}
