import { printable, truncate } from '../../base/text.ts';
import type { Progress } from '../../operations/operation.ts';
import { stoppedOnRequest } from '../../runs/stop.ts';

export interface ProgressView {
  show(progress: Progress): void;
  clear(): void;
  /** Leaves the terminal to `work`, and draws no live line until that has ended. */
  pauseFor<T>(work: () => Promise<T>): Promise<T>;
}

/** Shows progress on stderr: live lines redrawn in place on a terminal, and plain lines when piped. */
export function createProgressView(): ProgressView {
  let live: string[] = [];
  let isPaused = false;

  function show(progress: Progress): void {
    const { stderr } = process;
    const log = progress.log === undefined ? '' : `${printable(progress.log)}\n`;
    if (!stderr.isTTY || isPaused) {
      if (log) stderr.write(log);
      return;
    }
    // OSC 9 is a desktop notification where the terminal knows it, and the bell after it serves the others.
    if (progress.notice) stderr.write(`\x1b]9;Lemnos, ${printable(progress.notice.message)}\x07\x07`);
    const erase = live.length ? `\x1b[${live.length}F\x1b[J` : '';
    live = (progress.live ?? live).map((line) => truncate(printable(line), (stderr.columns || 80) - 1));
    stderr.write(erase + log + live.map((line) => `${line}\n`).join(''));
  }

  const clear = () => live.length && show({ live: [] });

  function pauseFor<T>(work: () => Promise<T>): Promise<T> {
    clear();
    isPaused = true;
    return work().finally(() => {
      isPaused = false;
    });
  }

  return { show, clear, pauseFor };
}

/** Fires on the first Ctrl-C, SIGTERM or hang-up, so that work can stop in order. A second one ends the process. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => (controller.signal.aborted ? process.exit(4) : controller.abort(stoppedOnRequest())));
  }
  return controller.signal;
}
