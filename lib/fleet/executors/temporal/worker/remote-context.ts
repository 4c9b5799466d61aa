import type { AskPermission, Engine, Turn } from '../../../../engines/engine.ts';
import type { Reservation } from '../../../../runs/budget.ts';
import type { Stopped } from '../../../../runs/stop.ts';
import type { RunContext } from '../../../../runs/turn.ts';
import { errorOf } from '../failures.ts';
import type { Ending } from '../protocol.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { CoordinatorClient } from './coordinator-client.ts';
import { Outbox } from './outbox.ts';

/**
 * The size limit of a permission request. A longer one is rejected, not cut: nobody may approve what they cannot see.
 */
const MAX_REQUEST_CHARS = 64_000;

export interface Link {
  call: CoordinatorClient;
  /** Puts a checkpoint where the coordinator can fetch it. */
  push(checkpoint: string): Promise<void>;
  /** Fires when nothing more can be delivered. */
  signal: AbortSignal;
  /** Ends the link, and with it the job on this worker. */
  cut(error: unknown): void;
}

/** Gives a job on a worker stand-ins for the fleet's journal, budget and permission queue. */
export class RemoteContext {
  readonly #link: Link;
  readonly #checkpoints: Checkpoints;
  readonly #outbox: Outbox;
  #exhausted: Stopped | undefined;
  #admissions = 0;
  /** For each turn in flight, a function that makes it check the budget again. */
  readonly #repeatUsage = new Map<Turn, () => void>();

  constructor(link: Link, checkpoints: Checkpoints) {
    this.#link = link;
    this.#checkpoints = checkpoints;
    this.#outbox = new Outbox({
      async pushCheckpoint(events, ending) {
        const checkpoint = await checkpoints.pack(events, ending);
        await link.push(checkpoint);
        return checkpoint;
      },
      send: async (report) => {
        const { exhausted } = await link.call('report', report, link.signal);
        this.#exhausted = exhausted && errorOf(exhausted);
        if (exhausted) for (const repeat of this.#repeatUsage.values()) repeat();
      },
      onLost: link.cut,
    });
  }

  runContext({ journal, engine, ...rest }: Omit<RunContext, 'budget'>): RunContext {
    journal.onEvent((event) => this.#outbox.add(event));
    return {
      ...rest,
      journal,
      engine: this.#watching(engine),
      budget: {
        admit: (signal) => this.#admit(signal),
        open: () => this.#reservation(),
        exhausted: () => this.#exhausted,
      },
      askPermission: this.#askPermission,
      onActivity: (activity) => this.#outbox.show(activity),
    };
  }

  /** Delivers the remaining events. Without an `ending`, the job is left for another worker, or another start. */
  finish(ending?: Ending): Promise<void> {
    return this.#outbox.flush(ending);
  }

  async #admit(signal: AbortSignal): Promise<Reservation> {
    const { refused, remainingUsd } = await this.#askToStart(signal).catch((error) => {
      if (!signal.aborted) this.#link.cut(error);
      throw signal.reason;
    });
    if (refused) throw errorOf(refused);
    return { ...this.#reservation(), remainingUsd };
  }

  /** A stand-in for the reservation that the coordinator keeps, and updates from the turn's events. */
  #reservation(): Reservation {
    return { update: () => this.#exhausted, close() {} };
  }

  async #askToStart(signal: AbortSignal) {
    await this.#checkpoints.commitWork();
    // No turn is paid for until the steps before it are safe.
    await this.#outbox.flush();
    const request = this.#admissions++;
    for (;;) {
      const answer = await this.#link.call('admit', request, signal);
      if (answer.admitted || answer.refused) return answer;
    }
  }

  readonly #askPermission: AskPermission = async (request, settled) => {
    const { call, signal, cut } = this.#link;
    if (JSON.stringify(request).length > MAX_REQUEST_CHARS) return 'reject';
    try {
      await this.#outbox.flush();
      for (;;) {
        const { answer } = await call('ask', request, settled);
        if (answer) return answer;
      }
    } catch (error) {
      if (settled.aborted) call('withdraw', request.id, signal).catch(() => {});
      else cut(error);
      return 'reject';
    }
  };

  async #commitWork(): Promise<void> {
    try {
      await this.#checkpoints.commitWork();
    } catch (error) {
      // The turn is lost, but its cost must still be counted.
      await this.#outbox.flush().catch(() => {});
      this.#link.cut(error);
    }
  }

  #watching(engine: Engine): Engine {
    return {
      ...engine,
      run: async (turn) => {
        const onUsage: typeof turn.onUsage = (...usage) => {
          this.#repeatUsage.set(turn, () => turn.onUsage(...usage));
          turn.onUsage(...usage);
        };
        try {
          return await engine.run({ ...turn, onUsage });
        } finally {
          this.#repeatUsage.delete(turn);
          if (turn.access === 'write') await this.#commitWork();
        }
      },
    };
  }
}
