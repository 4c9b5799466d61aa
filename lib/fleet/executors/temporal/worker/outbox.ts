import { truncate } from '../../../../base/text.ts';
import type { Activity } from '../../../../engines/engine.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import type { Ending, Report } from '../protocol.ts';

/** Events come in bursts, and each burst is one report. What an agent is doing can wait longer. */
const EVENTS_MS = 150;
const ACTIVITY_MS = 3000;

/** The events that say how a step is going. They need no files, and are small enough for Temporal. */
const PROGRESS = new Set<NewEvent['type']>(['turn-started', 'usage', 'working']);
const MAX_INLINE_CHARS = 32_000;
const MAX_ACTIVITY_CHARS = 500;

export interface Transport {
  /** Puts finished steps and their files on the remote, and returns the checkpoint. */
  pushCheckpoint(events: NewEvent[], ending: Ending | undefined): Promise<string>;
  send(report: Report): Promise<void>;
  /** Called when a delivery fails. Nothing is delivered after that. */
  onLost(error: unknown): void;
}

/** Delivers a job's events to the coordinator, in order, while the job goes on. */
export class Outbox {
  readonly #transport: Transport;
  readonly #events: NewEvent[] = [];
  readonly #timers = new Map<number, NodeJS.Timeout>();
  #activity: Activity | undefined;
  #delivered = 0;
  #last = Promise.resolve();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  add(event: NewEvent): void {
    this.#events.push(event);
    this.#flushWithin(EVENTS_MS);
  }

  show(activity: Activity): void {
    this.#activity = { ...activity, text: truncate(activity.text, MAX_ACTIVITY_CHARS) };
    this.#flushWithin(ACTIVITY_MS);
  }

  /** Resolves when the coordinator has all that was added so far. */
  flush(ending?: Ending): Promise<void> {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    this.#last = this.#last.then(() => this.#deliver(ending));
    this.#last.catch(this.#transport.onLost);
    return this.#last;
  }

  async #deliver(ending: Ending | undefined): Promise<void> {
    const [events, activity] = [this.#events.splice(0), this.#activity];
    this.#activity = undefined;
    if (events.length === 0 && !activity && !ending) return;
    const isLight =
      !ending && events.every(({ type }) => PROGRESS.has(type)) && JSON.stringify(events).length < MAX_INLINE_CHARS;
    const load = isLight ? { events } : { checkpoint: await this.#transport.pushCheckpoint(events, ending) };
    await this.#transport.send({ offset: this.#delivered, activity, ...load });
    this.#delivered += events.length;
  }

  #flushWithin(ms: number): void {
    if (!this.#timers.has(ms))
      this.#timers.set(
        ms,
        setTimeout(() => this.flush(), ms),
      );
  }
}
