import { isDiskFull } from '../base/disk.ts';
import { EngineError } from '../engines/engine.ts';
import { Stopped } from './stop.ts';

/** Whether an error would stop any other work too, and so is no fault of the work that met it. */
export function isFatal(error: unknown): boolean {
  return error instanceof Stopped || isDiskFull(error) || (error instanceof EngineError && error.kind === 'set-up');
}
