import type { Usage } from '../../../../engines/engine.ts';
import type { Budget, Reservation } from '../../../../runs/budget.ts';
import type { NewEvent } from '../../../../runs/events.ts';

/** Holds the fleet's budget for the turns of one attempt, and keeps it up to date from their events. */
export class Reservations {
  readonly #budget: Budget;
  /** For turns that are admitted and have not been seen to start, by the id that their worker gave them. */
  readonly #admitted = new Map<string, Reservation>();
  /** For turns in flight. `counted` is the usage that the budget already held when the reservation opened. */
  readonly #running = new Map<number, { reservation: Reservation; counted?: Usage }>();

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  get isSpending(): boolean {
    return this.#running.size > 0;
  }

  async admit(id: string, step: string | undefined, signal: AbortSignal): Promise<Reservation> {
    // Temporal asks again when an answer is lost.
    const reservation = this.#admitted.get(id) ?? (await this.#budget.admit(signal, step));
    if (signal.aborted) reservation.close();
    signal.throwIfAborted();
    this.#admitted.set(id, reservation);
    return reservation;
  }

  /** Reserves for a turn that has begun. One that began under an earlier coordinator has usage `counted` already. */
  start(turn: number, counted?: Usage): void {
    const [[id = '', reservation = this.#budget.open()] = []] = this.#admitted;
    this.#admitted.delete(id);
    this.#running.set(turn, { reservation, counted });
  }

  follow(event: NewEvent): void {
    if (event.type === 'turn-started') this.start(event.turn);
    if (event.type === 'usage') {
      const { reservation, counted = { costUsd: 0, tokens: 0 } } = this.#running.get(event.turn) ?? {};
      reservation?.update({ costUsd: event.costUsd - counted.costUsd, tokens: event.tokens - counted.tokens });
    }
    if (event.type === 'turn-ended') {
      this.#running.get(event.turn)?.reservation.close(event);
      this.#running.delete(event.turn);
    }
  }

  close(): void {
    for (const reservation of this.#admitted.values()) reservation.close();
    for (const { reservation } of this.#running.values()) reservation.close();
    this.#running.clear();
  }
}
