import { type EngineError, providerError } from '../engine.ts';
import type { Failure } from './protocol.ts';

const IMPLIED_STATUSES: [type: RegExp, status: number][] = [
  [/^provider\.auth$/, 401],
  [/^provider\.rate-limit$/, 429],
  [/^provider\.(?:quota|[\w-]+-limit)$/, 402],
  [/^provider\.(?:transport|timeout)$/, 503],
];

export function engineError(failure: Failure): EngineError {
  return providerError(statusOf(failure), failure.message, 'Start opencode and type /connect.');
}

export function statusOf({ type, status }: Failure): number | undefined {
  const implied = IMPLIED_STATUSES.find(([pattern]) => pattern.test(type))?.[1];
  // opencode counts a 403 as a matter of log-in, which it seldom is.
  return status === 403 ? status : (implied ?? status);
}
