import { setTimeout as sleep } from 'node:timers/promises';
import type { PermissionAnswer, PermissionRequest, Usage } from '../../engines/engine.ts';
import type { Tab } from '../../runs/budget.ts';
import type { NewEvent } from '../../runs/events.ts';
import type { JobBench } from '../job/executor.ts';
import { failureOf } from './failures.ts';
import type { Calls, Failure } from './protocol.ts';

/** A call is answered within this, if only with "not yet", so that a long wait is not taken for a dead coordinator. */
const HOLD_MS = 20_000;
const NOTHING: Usage = { costUsd: 0, tokens: 0 };

type Admission = Awaited<ReturnType<Calls['admit']>>;

/** Stands in for one worker at the fleet's budget and its queue of permission requests. Any call may come twice. */
export class Counter {
  readonly #bench: JobBench;
  readonly #closed = new AbortController();
  readonly #requests = new Map<string, { answer: Promise<PermissionAnswer>; settled: AbortController }>();
  #admission: Promise<Admission> | undefined;
  /** Of the turn in flight. `counted` is what the budget knew of it before the tab was opened. */
  #turn: { tab: Tab; counted: Usage } | undefined;

  constructor(bench: JobBench) {
    this.#bench = bench;
  }

  admit(): Promise<Admission> {
    const { purse, signal } = this.#bench;
    // The journal's last turn is then one that an earlier worker never ended.
    if (this.#turn && !this.#admission) this.#endTurn();
    this.#admission ??= purse.admit(AbortSignal.any([signal, this.#closed.signal])).then(
      (tab): Admission => {
        if (this.#closed.signal.aborted) tab.close();
        else this.#turn = { tab, counted: NOTHING };
        return { admitted: true };
      },
      (error) => ({ refused: failureOf(error) }),
    );
    return this.#orNotYet(this.#admission);
  }

  ask(request: PermissionRequest): Promise<{ answer?: PermissionAnswer }> {
    let waiting = this.#requests.get(request.id);
    if (!waiting) {
      const settled = new AbortController();
      const asked = this.#bench.askPermission?.(request, settled.signal) ?? Promise.reject();
      waiting = { settled, answer: asked.catch(() => 'reject') };
      this.#requests.set(request.id, waiting);
    }
    return this.#orNotYet(waiting.answer.then((answer) => ({ answer })));
  }

  async withdraw(permissionId: string): Promise<object> {
    this.#requests.get(permissionId)?.settled.abort();
    return {};
  }

  /** Takes on the turn in flight, if the coordinator before this one admitted it. */
  adoptTurn(): void {
    const turn = this.#bench.journal.state.turns.at(-1);
    if (turn && !turn.endedAt) this.#turn ??= { tab: this.#bench.purse.open(), counted: { ...turn } };
  }

  follow(event: NewEvent): void {
    if (event.type === 'turn-started') this.adoptTurn();
    if (event.type === 'turn-ended') this.#endTurn();
    if (event.type !== 'usage' || !this.#turn) return;
    const { tab, counted } = this.#turn;
    tab.update({ costUsd: event.costUsd - counted.costUsd, tokens: event.tokens - counted.tokens });
  }

  exhausted(): Failure | undefined {
    const exhausted = this.#bench.purse.exhausted();
    return exhausted && failureOf(exhausted);
  }

  close(): void {
    this.#closed.abort();
    this.#endTurn();
  }

  #endTurn(): void {
    this.#turn?.tab.close();
    this.#turn = undefined;
    this.#admission = undefined;
    for (const { settled } of this.#requests.values()) settled.abort();
    this.#requests.clear();
  }

  #orNotYet<Answer extends object>(answer: Promise<Answer>): Promise<Partial<Answer>> {
    return Promise.race([answer, sleep(HOLD_MS, {}, { ref: false })]);
  }
}
