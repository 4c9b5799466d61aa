import { ApplicationFailure } from '@temporalio/client';
import type { PermissionRequest, Usage } from '../../../../engines/engine.ts';
import type { Reservation } from '../../../../runs/budget.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import { failureOf } from '../../../transport/ending.ts';
import type { JobContext } from '../../executor.ts';
import { ABANDONED } from '../protocol.ts';

export function abandoned(): ApplicationFailure {
  return ApplicationFailure.nonRetryable('The coordinator no longer wants this work.', ABANDONED);
}

/** One worker's go at a stage, as the coordinator sees it. It lends the worker the job's journal, budget and person. */
export class Attempt {
  readonly ref: string;
  /** How many of its events are in the journal. */
  received: number;
  readonly #context: JobContext;
  readonly #over = new AbortController();
  /** For turns that are admitted and have not been seen to start, by the id of the activity that admitted them. */
  readonly #admitted = new Map<string, Reservation>();
  /** For turns in flight. `counted` is the usage that the budget already held when the reservation opened. */
  readonly #running = new Map<number, { reservation: Reservation; counted?: Usage }>();
  #worker: string | undefined;

  /** `earlier` holds the events that it delivered to a coordinator that has since been killed. */
  constructor(ref: string, context: JobContext, earlier: NewEvent[] = []) {
    this.ref = ref;
    this.received = earlier.length;
    this.#context = context;
    for (const event of earlier) {
      const turn = event.type === 'turn-started' && context.journal.state.turns[event.turn - 1];
      if (turn && !turn.endedAt) this.#start(turn.turn, { ...turn });
    }
  }

  get isSpending(): boolean {
    return this.#running.size > 0;
  }

  async admit(id: string, step: string | undefined, cancelled: AbortSignal) {
    const signal = AbortSignal.any([this.#context.signal, this.#over.signal, cancelled]);
    try {
      // Temporal asks again when an answer is lost.
      const reservation = this.#admitted.get(id) ?? (await this.#context.budget.admit(signal, step));
      if (signal.aborted) reservation.close();
      signal.throwIfAborted();
      this.#admitted.set(id, reservation);
      return { result: { remainingUsd: reservation.remainingUsd } };
    } catch (error) {
      cancelled.throwIfAborted();
      return { failure: failureOf(error) };
    }
  }

  async ask(request: PermissionRequest, cancelled: AbortSignal) {
    const asked = this.#context.askPermission?.(request, AbortSignal.any([this.#over.signal, cancelled]));
    return (await asked?.catch(() => undefined)) ?? 'reject';
  }

  /** Journals those of `events` that are new, and keeps the budget up to date. `skipped` events come before them. */
  record(worker: string | undefined, events: NewEvent[], skipped = 0): void {
    if (worker !== this.#worker) this.#context.onWorker?.(worker);
    this.#worker = worker;
    for (const event of events.slice(this.received - skipped)) {
      this.#context.journal.append(event);
      this.received++;
      if (event.type === 'turn-started') this.#start(event.turn);
      if (event.type === 'usage') {
        const { reservation, counted = { costUsd: 0, tokens: 0 } } = this.#running.get(event.turn) ?? {};
        reservation?.update({ costUsd: event.costUsd - counted.costUsd, tokens: event.tokens - counted.tokens });
      }
      if (event.type === 'turn-ended') {
        this.#running.get(event.turn)?.reservation.close(event);
        this.#running.delete(event.turn);
      }
    }
  }

  close(): void {
    this.#over.abort(abandoned());
    for (const reservation of this.#admitted.values()) reservation.close();
    for (const { reservation } of this.#running.values()) reservation.close();
  }

  #start(turn: number, counted?: Usage): void {
    const [[id = '', reservation = this.#context.budget.open()] = []] = this.#admitted;
    this.#admitted.delete(id);
    this.#running.set(turn, { reservation, counted });
  }
}
