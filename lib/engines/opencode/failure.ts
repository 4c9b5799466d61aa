import { type EngineError, providerError } from '../engine.ts';
import type { Failure } from './protocol.ts';

const IMPLIED_STATUS: Record<string, number> = {
  'provider.auth': 401,
  'provider.rate-limit': 429,
  'provider.transport': 503,
};

export function engineError({ type, message, status }: Failure): EngineError {
  return providerError(IMPLIED_STATUS[type] ?? status, message, 'Start opencode and type /connect.');
}
