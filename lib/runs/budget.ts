import { EventEmitter, once } from 'node:events';
import { dollars } from '../base/text.ts';
import type { Usage } from '../engines/engine.ts';
import { sumUsage, unpricedTokens } from './state.ts';
import { Stopped } from './stop.ts';

/** A budget that JSON can hold, as it cannot Infinity. */
export const NO_LIMIT = Number.MAX_SAFE_INTEGER;

export interface Limits {
  budgetUsd: number;
  /** Counts only the tokens of turns that report no cost. */
  maxTokens: number;
}

/** One turn's hold on the budget. */
export interface Reservation {
  /** Records the turn's totals so far, and says so if that uses the budget up. */
  update(usage: Usage): Stopped | undefined;
  close(): void;
}

/** What a run asks before each turn. */
export interface Budget {
  /** Waits until a turn may start, or throws `Stopped` when none ever can. */
  admit(signal: AbortSignal): Promise<Reservation>;
  /** A tab for a turn that is already going, as one on a worker is when its coordinator restarts. */
  open(): Reservation;
  /** Why no turn can start any more, if that is so. */
  exhausted(): Stopped | undefined;
}

/** The money for one run, or for one start of the fleet. */
export class LocalBudget implements Budget {
  readonly limits: Limits;
  readonly #finished: Usage[];
  readonly #inFlight = new Set<Usage>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(limits: Limits, earlierTurns: Usage[] = []) {
    this.limits = limits;
    this.#finished = [...earlierTurns];
  }

  get spent(): Usage {
    return sumUsage([...this.#finished, ...this.#inFlight]);
  }

  async admit(signal: AbortSignal): Promise<Reservation> {
    // The turns in flight may cost less than expected, so only real spend ends the run.
    while (this.#exceededBy(this.#projected())) {
      const exhausted = this.exhausted();
      if (exhausted) throw exhausted;
      await once(this.#changes, 'closed', { signal }).catch(() => signal.throwIfAborted());
    }
    return this.open();
  }

  open(): Reservation {
    const usage = { costUsd: 0, tokens: 0 };
    this.#inFlight.add(usage);
    return {
      update: (latest) => {
        Object.assign(usage, latest);
        return this.exhausted();
      },
      close: () => {
        if (this.#inFlight.delete(usage)) this.#finished.push(usage);
        this.#changes.emit('closed');
      },
    };
  }

  exhausted(): Stopped | undefined {
    return this.#exceededBy([...this.#finished, ...this.#inFlight]);
  }

  /** Each turn in flight is expected to cost what finished ones did on average, or what it has already. */
  #projected(): Usage[] {
    const { costUsd, tokens } = sumUsage(this.#finished);
    const count = this.#finished.length || 1;
    const expected = [...this.#inFlight].map((usage) => ({
      costUsd: Math.max(usage.costUsd, costUsd / count),
      tokens: Math.max(usage.tokens, tokens / count),
    }));
    return [...this.#finished, ...expected];
  }

  #exceededBy(turns: Usage[]): Stopped | undefined {
    const { budgetUsd, maxTokens } = this.limits;
    const { costUsd } = sumUsage(turns);
    if (costUsd >= budgetUsd) {
      return new Stopped(
        'budget',
        `The budget of ${dollars(budgetUsd)} is used up: ${dollars(costUsd)} spent. Raise it with --budget.`,
      );
    }
    const tokens = unpricedTokens(turns);
    if (tokens < maxTokens) return undefined;
    return new Stopped(
      'token-cap',
      `The model reports no cost, and has used ${tokens} of ${maxTokens} tokens. Raise maxTokens (for the fleet, fleet.maxTokens) in the config.`,
    );
  }
}
