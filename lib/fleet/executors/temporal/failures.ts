import { LemnosError, messageOf } from '../../../base/errors.ts';
import { EngineError } from '../../../engines/engine.ts';
import { Stopped } from '../../../runs/stop.ts';
import type { Failure } from './protocol.ts';

export function failureOf(error: unknown): Failure {
  const kind = error instanceof Stopped ? 'stopped' : error instanceof EngineError ? 'engine' : 'job';
  return { kind, code: error instanceof LemnosError ? error.code : 'unexpected', message: messageOf(error) };
}

export function errorOf({ kind, code, message }: Failure): LemnosError {
  if (kind === 'engine') return new EngineError('set-up', message);
  return new (kind === 'stopped' ? Stopped : LemnosError)(code, message);
}

/** Temporal wraps an error once for each layer that it passes. */
export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
