import { type EngineError, providerError } from '../engine.ts';
import type { Failure } from './protocol.ts';

const IMPLIED_STATUSES: [type: RegExp, status: number][] = [
  [/^provider\.auth$/, 401],
  [/^provider\.rate-limit$/, 429],
  [/^provider\.(?:quota|[\w-]+-limit)$/, 402],
  [/^provider\.(?:transport|timeout)$/, 503],
];

export function engineError({ type, message, status }: Failure): EngineError {
  const implied = IMPLIED_STATUSES.find(([pattern]) => pattern.test(type))?.[1];
  // opencode counts a 403 as a matter of log-in, which it seldom is.
  return providerError(status === 403 ? status : (implied ?? status), message, 'Start opencode and type /connect.');
}
