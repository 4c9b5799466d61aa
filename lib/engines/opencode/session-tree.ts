import { type Usage, usageSince } from '../engine.ts';
import type { Session, Spend } from './protocol.ts';

/** A session with its subagents' sessions. opencode's cost for a session leaves out its children's, so this sums them. */
export class SessionTree {
  readonly sessionID: string;
  /** False once a turn has left the session too full for another. */
  canContinue = true;
  readonly #members = new Map<string, Spend | undefined>();
  #beforeTurn: Usage;

  constructor(session: Session) {
    this.sessionID = session.id;
    this.#members.set(session.id, session);
    this.#beforeTurn = this.#total();
  }

  get sessions(): string[] {
    return [...this.#members.keys()];
  }

  get turnUsage(): Usage {
    return usageSince(this.#beforeTurn, this.#total());
  }

  /** The subagents of earlier turns stay members, because the agent may set one to work again. */
  beginTurn(session: Session): void {
    this.set(session.id, session);
    this.#beforeTurn = this.#total();
  }

  has(sessionID: string): boolean {
    return this.#members.has(sessionID);
  }

  set(sessionID: string, spend?: Spend): void {
    this.#members.set(sessionID, spend);
  }

  #total(): Usage {
    const total = { costUsd: 0, tokens: 0 };
    for (const spend of this.#members.values()) {
      if (!spend) continue;
      const { input, output, reasoning, cache } = spend.tokens;
      total.costUsd += spend.cost;
      total.tokens += input + output + reasoning + cache.write;
    }
    return total;
  }
}
