import { type Advice, adviceOf, codeOf, LemnosError, messageOf } from '../../base/errors.ts';
import { EngineError } from '../../engines/engine.ts';
import { Stopped } from '../../runs/stop.ts';

/** An error in serialisable form, which keeps its kind between machines. */
export interface Failure extends Advice {
  kind: 'stopped' | 'engine' | 'job';
  code: string;
  message: string;
}

/** How a piece of work ended on another machine. */
export type Ending<Result> = { result: Result } | { failure: Failure };

export function failureOf(error: unknown): Failure {
  const kind = error instanceof Stopped ? 'stopped' : error instanceof EngineError ? 'engine' : 'job';
  return { kind, code: codeOf(error), message: messageOf(error), ...adviceOf(error) };
}

/** Returns the ending's result, or throws its failure. */
export function resultOf<Result>(ending: Ending<Result>): Result {
  if ('result' in ending) return ending.result;
  const { kind, code, message, shellAdvice } = ending.failure;
  if (kind === 'engine') throw new EngineError('set-up', message);
  throw new (kind === 'stopped' ? Stopped : LemnosError)(code, message, { shellAdvice });
}
