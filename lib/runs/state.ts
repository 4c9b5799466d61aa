import type { Alert, Round, RunEvent, RunResult, RunStart, TurnEnd, TurnStart } from './events.ts';
import { isUnreported, type Spend, sumUsage } from './spend.ts';

export interface TurnRecord extends TurnStart, TurnEnd, Spend {
  startedAt: string;
  endedAt?: string;
  /** Why the reply was not accepted. */
  problem?: string;
}

/** What a run's events add up to. */
export class RunState {
  readonly id: string;
  /** The format that the journal was begun in. */
  readonly format: number;
  readonly start: RunStart;
  readonly startedAt: string;
  readonly turns: TurnRecord[] = [];
  /** The turns of other runs that this one pays for, as a fleet does for its jobs. */
  readonly charges = new Map<string, Spend>();
  /** Read these through a `Key`, which knows the type of each. */
  readonly values = new Map<string, unknown>();
  readonly answers = new Map<string, unknown>();
  readonly rounds = new Map<string, Round>();
  readonly notes: string[] = [];
  /** The alerts since the run was last started or resumed. */
  alerts: Alert[] = [];
  budgetUsd: number | undefined;
  configuredUsd: number | undefined;
  /** What the run is doing now. */
  phase = 'starting';
  /** Undefined while the run goes on, and after it was killed. */
  result: RunResult | undefined;

  constructor(id: string, start: RunStart & { version: number; at: string }) {
    this.id = id;
    this.format = start.version;
    this.start = start;
    this.startedAt = start.at;
    this.budgetUsd = start.budgetUsd;
    this.configuredUsd = start.configuredUsd;
  }

  /** Every turn that this run pays for. */
  get spending(): Spend[] {
    return [...this.turns, ...this.charges.values()];
  }

  get usage(): Spend {
    return sumUsage(this.spending);
  }

  /** The result of a run that reached its end. One that failed or was stopped can still be resumed. */
  get finalResult(): RunResult | undefined {
    return this.result?.outcome === 'passed' || this.result?.outcome === 'below-threshold' ? this.result : undefined;
  }

  apply(event: RunEvent): void {
    switch (event.type) {
      case 'resumed':
        this.budgetUsd = event.budgetUsd ?? this.budgetUsd;
        this.configuredUsd = event.configuredUsd ?? this.configuredUsd;
        this.result = undefined;
        this.alerts = [];
        break;
      case 'turn-started': {
        const { type: _, at, ...start } = event;
        this.turns.push({ ...start, startedAt: at, costUsd: 0, tokens: 0 });
        this.phase = event.label;
        break;
      }
      case 'usage':
        this.#updateTurn(event.turn, { costUsd: event.costUsd, tokens: event.tokens });
        break;
      case 'turn-ended': {
        const { at: endedAt, reply, error, unavailable, retryAt } = event;
        this.#updateTurn(event.turn, { endedAt, reply, error, unavailable, retryAt });
        const turn = this.turns[event.turn - 1];
        if (turn && isUnreported(turn, event)) turn.unreported = true;
        break;
      }
      case 'reply-rejected':
        this.#updateTurn(event.turn, { problem: event.problem });
        break;
      case 'charge':
        this.charges.set(event.key, { costUsd: event.costUsd, tokens: event.tokens, unreported: event.unreported });
        break;
      case 'working':
        this.phase = event.label;
        break;
      case 'value':
        // Deleting first keeps the values in the order in which they were last recorded.
        this.values.delete(event.key);
        this.values.set(event.key, event.value);
        break;
      case 'answer':
        this.answers.set(event.key, event.answer);
        break;
      case 'round':
        this.rounds.set(event.key, event.round);
        break;
      case 'note':
        this.notes.push(event.text);
        break;
      case 'alert':
        this.alerts.push(event.alert);
        break;
      case 'finished':
        this.result = event.result;
    }
  }

  #updateTurn(turn: number, fields: Partial<TurnRecord>): void {
    Object.assign(this.turns[turn - 1] ?? {}, fields);
  }
}
