import { EventEmitter, once } from 'node:events';
import { LemnosError } from '../base/errors.ts';
import { dollars } from '../base/text.ts';
import type { Usage } from '../engines/engine.ts';
import type { TurnEnd } from './events.ts';
import { isUnreported, type Spend, sumUsage, unpricedTokensOf } from './spend.ts';
import { Stopped } from './stop.ts';

/** A budget that JSON can hold, as it cannot Infinity. */
export const NO_LIMIT = Number.MAX_SAFE_INTEGER;

/** The least that is set aside for a turn of a step whose cost is not known yet. */
const CAUTIOUS_TURN_USD = 1;
/** What a turn that reports nothing counts as, so that `maxTokens` caps those too. */
const UNREPORTED_TURN_TOKENS = 100_000;

type StepSpend = Spend & { step?: string };

export interface Limits {
  budgetUsd: number;
  /** Counts only the tokens of turns that report no cost. */
  maxTokens: number;
}

/** One turn's hold on the budget. */
export interface Reservation {
  /** What was left of the budget when the turn began. */
  remainingUsd?: number;
  /** Records the turn's totals so far, and says so if that uses the budget up. */
  update(usage: Usage): Stopped | undefined;
  /** `end` is absent for a turn that never began. */
  close(end?: TurnEnd): void;
}

/** What a run asks before each turn. */
export interface Budget {
  /** Waits until a turn may start, or throws `Stopped` when none ever can. */
  admit(signal: AbortSignal, step?: string): Promise<Reservation>;
  /** A reservation for a turn that is already going, as one on a worker is when its coordinator restarts. */
  open(): Reservation;
  /** Why no turn can start any more, if that is so. */
  exhausted(): Stopped | undefined;
}

/** The money for one run, or for one start of the fleet. */
export class LocalBudget implements Budget {
  readonly limits: Limits;
  readonly #finished: StepSpend[];
  readonly #inFlight = new Set<StepSpend>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(limits: Limits, earlierTurns: StepSpend[] = []) {
    this.limits = limits;
    this.#finished = [...earlierTurns];
  }

  get spent(): Spend {
    return sumUsage([...this.#finished, ...this.#inFlight]);
  }

  async admit(signal: AbortSignal, step?: string): Promise<Reservation> {
    // The turns in flight may cost less than expected, so only real spend ends the run.
    while (this.#exceededBy([...this.#finished, ...[...this.#inFlight].map((turn) => this.#expected(turn))])) {
      const exhausted = this.exhausted();
      if (exhausted) throw exhausted;
      await once(this.#changes, 'closed', { signal }).catch(() => signal.throwIfAborted());
    }
    return this.open(step);
  }

  open(step?: string): Reservation {
    const turn = { step, costUsd: 0, tokens: 0 };
    this.#inFlight.add(turn);
    return {
      remainingUsd: this.limits.budgetUsd - this.spent.costUsd,
      update: (latest) => {
        Object.assign(turn, latest);
        return this.exhausted();
      },
      close: (end = {}) => {
        if (this.#inFlight.delete(turn)) this.#finished.push({ ...turn, unreported: isUnreported(turn, end) });
        this.#changes.emit('closed');
      },
    };
  }

  exhausted(): Stopped | undefined {
    return this.#exceededBy([...this.#finished, ...this.#inFlight]);
  }

  /**
   * What a turn in flight will come to: the mean of its step's finished turns, or what it has used already. Until its
   * step has one, it is taken to be as dear as any turn so far, since cheap reviews say nothing about a coder.
   */
  #expected(turn: StepSpend): Spend {
    const alike = this.#finished.filter((each) => each.step === turn.step && each.costUsd + cappedTokens([each]) > 0);
    const costUsd = alike.length
      ? sumUsage(alike).costUsd / alike.length
      : this.#finished.reduce((most, each) => Math.max(most, each.costUsd), CAUTIOUS_TURN_USD);
    return {
      costUsd: Math.max(turn.costUsd, costUsd),
      tokens: turn.tokens,
      unpricedTokens: Math.max(unpricedTokensOf(turn), cappedTokens(alike) / (alike.length || 1)),
    };
  }

  #exceededBy(turns: Spend[]): Stopped | undefined {
    const { budgetUsd, maxTokens } = this.limits;
    // A turn in flight can still add to the total, and the message would then disagree with the summary.
    const isFinal = this.#inFlight.size === 0;
    const { costUsd, unreported } = sumUsage(turns);
    if (costUsd >= budgetUsd) {
      const spent = isFinal ? `: ${dollars(costUsd)} spent` : '';
      return new Stopped('budget', `The budget of ${dollars(budgetUsd)} is used up${spent}. Raise it when you resume.`);
    }
    const tokens = cappedTokens(turns);
    if (tokens < maxTokens) return undefined;
    const counting = unreported ? `, counting ${UNREPORTED_TURN_TOKENS} for each turn that reports nothing` : '';
    return new Stopped(
      'token-cap',
      `The model reports no cost, and has used ${isFinal ? tokens : 'all'} of ${maxTokens} tokens${counting}. Raise maxTokens (for the fleet, fleet.maxTokens) in the config.`,
    );
  }
}

/** `error`, with the final figures if it says that the budget is used up. For when every turn has ended. */
export function withFinalSpend(budget: Budget, error: unknown): unknown {
  const isUsedUp = error instanceof Stopped && (error.code === 'budget' || error.code === 'token-cap');
  return (isUsedUp && budget.exhausted()) || error;
}

/** Fails a job whose single turn has used a whole run's tokens, long before it could use up the fleet's. */
export function runawayTurn(usage: Usage, maxTokens: number): LemnosError | undefined {
  if (unpricedTokensOf(usage) < maxTokens) return undefined;
  return new LemnosError(
    'runaway-turn',
    `One turn used ${usage.tokens} tokens of unknown cost, and was ended at maxTokens. Split the work, or raise maxTokens in the config.`,
  );
}

/** The tokens that count towards `maxTokens`. */
function cappedTokens(turns: Spend[]): number {
  return turns.reduce((sum, turn) => sum + (turn.unreported ? UNREPORTED_TURN_TOKENS : unpricedTokensOf(turn)), 0);
}
