import { existsSync } from 'node:fs';
import { LemnosError } from '../base/errors.ts';

const POLL_MS = 200;

/** Ends a run in a way that can be resumed: on request, by signal, or at the budget. */
export class Stopped extends LemnosError {
  override name = 'Stopped';
}

export function stoppedOnRequest(): Stopped {
  return new Stopped('stopped', 'Stopped on request.');
}

/** A signal that fires with a `Stopped` when `parent` does, or when one of the files appears: the run's own, then others. */
export function watchForStop(parent: AbortSignal, files: string[]): { signal: AbortSignal; close(): void } {
  const controller = new AbortController();
  const look = () => {
    const file = files.find((path) => existsSync(path));
    if (parent.aborted) controller.abort(parent.reason instanceof Stopped ? parent.reason : stoppedOnRequest());
    else if (file)
      controller.abort(
        file === files[0]
          ? stoppedOnRequest()
          : new Stopped('stopped', `Stopped, because ${file} exists. Delete it to go on.`),
      );
  };
  const timer = setInterval(look, POLL_MS);
  parent.addEventListener('abort', look);
  look();
  return {
    signal: controller.signal,
    close() {
      clearInterval(timer);
      parent.removeEventListener('abort', look);
    },
  };
}
