import { serial } from '../../../../base/serial.ts';
import { truncate } from '../../../../base/text.ts';
import type { Activity } from '../../../../engines/engine.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import type { Ending, Progress } from '../protocol.ts';

/** Events come in bursts, and each burst is one checkpoint. */
const BURST_MS = 150;
/** The events that say how a step is going. They need no files, and this many fit in a heartbeat. */
const LIGHT = new Set<NewEvent['type']>(['turn-started', 'usage', 'working']);
const MAX_LIGHT_EVENTS = 200;
const MAX_ACTIVITY_CHARS = 500;

type Push = (events: NewEvent[], ending?: Ending) => Promise<void>;

/** Puts an attempt's finished steps on the remote while it goes on, and keeps the rest for its heartbeats. */
export class Reporter {
  readonly #events: NewEvent[] = [];
  readonly #serially = serial();
  readonly #push: Push;
  readonly #onLost: (error: unknown) => void;
  #pushed = 0;
  #activity: Activity | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(push: Push, onLost: (error: unknown) => void) {
    this.#push = push;
    this.#onLost = onLost;
  }

  add(event: NewEvent): void {
    this.#events.push(event);
    if (!LIGHT.has(event.type) || this.#events.length - this.#pushed > MAX_LIGHT_EVENTS)
      this.#timer ??= setTimeout(() => this.flush().catch(this.#onLost), BURST_MS);
  }

  show(activity: Activity): void {
    this.#activity = { ...activity, text: truncate(activity.text, MAX_ACTIVITY_CHARS) };
  }

  progress(): Pick<Progress, 'pushed' | 'events' | 'activity'> {
    const rest = this.#events.slice(this.#pushed);
    const heavy = rest.findIndex(({ type }) => !LIGHT.has(type));
    return { pushed: this.#pushed, events: heavy < 0 ? rest : rest.slice(0, heavy), activity: this.#activity };
  }

  /** Resolves when the remote has all that was added so far. */
  flush(ending?: Ending): Promise<void> {
    return this.#pushUpTo(() => this.#events.length, ending);
  }

  /** Ends the job without the steps that are not on the remote yet. What they cost is still delivered. */
  withhold(ending: Ending): Promise<void> {
    return this.#pushUpTo(() => this.#pushed + this.progress().events.length, ending);
  }

  #pushUpTo(count: () => number, ending: Ending | undefined): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#serially(async () => {
      const events = this.#events.slice(0, count());
      if (events.length > this.#pushed || ending) await this.#push(events, ending);
      this.#pushed = events.length;
    });
  }
}
