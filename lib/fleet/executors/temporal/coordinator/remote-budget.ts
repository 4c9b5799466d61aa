import { setTimeout as sleep } from 'node:timers/promises';
import type { PermissionAnswer, PermissionRequest, Usage } from '../../../../engines/engine.ts';
import type { Reservation } from '../../../../runs/budget.ts';
import type { NewEvent, TurnEnd } from '../../../../runs/events.ts';
import type { JobContext } from '../../executor.ts';
import { failureOf } from '../failures.ts';
import type { Calls, Failure } from '../protocol.ts';

/**
 * A call is answered within this time, if only with "not yet", so that a long wait is not taken for a dead coordinator.
 */
const HOLD_MS = 20_000;
const NOTHING: Usage = { costUsd: 0, tokens: 0 };

type Admission = Awaited<ReturnType<Calls['admit']>>;

/** Stands in for one worker at the fleet's budget and its queue of permission requests. Any call may come twice. */
export class RemoteBudget {
  readonly #context: JobContext;
  readonly #closed = new AbortController();
  readonly #requests = new Map<string, { answer: Promise<PermissionAnswer>; settled: AbortController }>();
  readonly #admissions = new Map<number, Promise<Admission>>();
  /** The reservations of turns that are admitted, but not yet reported as started. */
  readonly #reserved: Reservation[] = [];
  /** The turns in flight. `counted` is the usage that the budget already held when the turn's reservation opened. */
  readonly #turns = new Map<number, { reservation: Reservation; counted: Usage }>();

  constructor(context: JobContext) {
    this.#context = context;
  }

  admit(request: number): Promise<Admission> {
    const admission = this.#admissions.get(request) ?? this.#reserve();
    this.#admissions.set(request, admission);
    return this.#orNotYet(admission);
  }

  ask(request: PermissionRequest): Promise<{ answer?: PermissionAnswer }> {
    let waiting = this.#requests.get(request.id);
    if (!waiting) {
      const settled = new AbortController();
      const asked = this.#context.askPermission?.(request, settled.signal) ?? Promise.reject();
      waiting = { settled, answer: asked.catch(() => 'reject') };
      this.#requests.set(request.id, waiting);
    }
    return this.#orNotYet(waiting.answer.then((answer) => ({ answer })));
  }

  async withdraw(permissionId: string): Promise<object> {
    this.#requests.get(permissionId)?.settled.abort();
    return {};
  }

  /** Reserves for a turn that the previous coordinator admitted, if it is still running. */
  adopt(turn: number): void {
    const record = this.#context.journal.state.turns[turn - 1];
    if (record && !record.endedAt)
      this.#turns.set(turn, { reservation: this.#context.budget.open(), counted: { ...record } });
  }

  follow(event: NewEvent): void {
    if (event.type === 'turn-started')
      this.#turns.set(event.turn, {
        reservation: this.#reserved.shift() ?? this.#context.budget.open(),
        counted: NOTHING,
      });
    if (event.type === 'turn-ended') this.#endTurn(event.turn, event);
    const open = event.type === 'usage' && this.#turns.get(event.turn);
    if (open)
      open.reservation.update({
        costUsd: event.costUsd - open.counted.costUsd,
        tokens: event.tokens - open.counted.tokens,
      });
  }

  exhausted(): Failure | undefined {
    const exhausted = this.#context.budget.exhausted();
    return exhausted && failureOf(exhausted);
  }

  close(): void {
    this.#closed.abort();
    for (const reservation of this.#reserved.splice(0)) reservation.close();
    for (const turn of this.#turns.keys()) this.#endTurn(turn);
  }

  async #reserve(): Promise<Admission> {
    const { budget, signal } = this.#context;
    try {
      const reservation = await budget.admit(AbortSignal.any([signal, this.#closed.signal]));
      if (this.#closed.signal.aborted) reservation.close();
      else this.#reserved.push(reservation);
      return { admitted: true, remainingUsd: reservation.remainingUsd };
    } catch (error) {
      return { refused: failureOf(error) };
    }
  }

  #endTurn(turn: number, end?: TurnEnd): void {
    this.#turns.get(turn)?.reservation.close(end);
    this.#turns.delete(turn);
    if (this.#turns.size > 0) return;
    for (const { settled } of this.#requests.values()) settled.abort();
    this.#requests.clear();
  }

  #orNotYet<Answer extends object>(answer: Promise<Answer>): Promise<Partial<Answer>> {
    return Promise.race([answer, sleep(HOLD_MS, {}, { ref: false })]);
  }
}
