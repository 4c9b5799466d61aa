import { oneLine, truncate } from '../../base/text.ts';
import type { Turn } from '../engine.ts';
import { type Connection, Failure, PermissionAsked, type SessionEvent, Spend } from './protocol.ts';

const REFUSAL = 'Not permitted in this run. Go on without it, and say in your reply what you could not do.';

/** Follows the events of one session and its subagents, and tells the turn of progress, cost and requests. */
export class SessionWatch {
  readonly sessionID: string;
  /** The event that ended the turn. Rejects when opencode is lost. */
  readonly ended: Promise<SessionEvent>;
  readonly #connection: Connection;
  readonly #turn: Turn;
  /** This session and its descendants, each with what it has spent. */
  readonly #family = new Map<string, Spend | undefined>();
  readonly #runningTools = new Set<string>();
  readonly #openRequests = new Map<string, AbortController>();
  #settle = { resolve: (_: SessionEvent) => {}, reject: (_: Error) => {} };
  #latest = 'waiting for the model';
  #finishing = false;

  constructor(connection: Connection, sessionID: string, turn: Turn) {
    this.#connection = connection;
    this.sessionID = sessionID;
    this.#turn = turn;
    this.#family.set(sessionID, undefined);
    this.ended = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // It may reject before the prompt is even sent.
    this.ended.catch(() => {});
  }

  see(event: SessionEvent | undefined): void {
    if (!event) return;
    const { type, data } = event;
    if (type === 'session.created' && this.#family.has(String(data.parentID)))
      this.#family.set(data.sessionID, undefined);
    if (!this.#family.has(data.sessionID)) return;
    this.#note(event);
    const waiting = this.#runningTools.size + this.#openRequests.size > 0;
    this.#turn.onActivity({ text: truncate(oneLine(this.#latest), 200), waiting, sessionId: this.sessionID });
  }

  lose(error: Error): void {
    this.#settle.reject(error);
  }

  /** A session's own cost leaves out its children's, so the family's is summed. */
  count(sessionID: string, spend: Spend, finishing: boolean): void {
    this.#family.set(sessionID, spend);
    const usage = { costUsd: 0, tokens: 0 };
    for (const member of this.#family.values()) {
      if (!member) continue;
      const { input, output, reasoning, cache } = member.tokens;
      usage.costUsd += member.cost;
      usage.tokens += input + output + reasoning + cache.write;
    }
    this.#turn.onUsage(usage, finishing);
  }

  /** A subagent left in the background would go on spending unseen. */
  async close(): Promise<void> {
    for (const request of this.#openRequests.values()) request.abort();
    const subagents = [...this.#family.keys()].slice(1);
    await Promise.allSettled(subagents.map((sessionID) => this.#connection.call('session.interrupt', { sessionID })));
  }

  #note(event: SessionEvent): void {
    const { type, data } = event;
    const isOwn = data.sessionID === this.sessionID;
    switch (type) {
      case 'session.text.ended':
        this.#latest = String(data.text).slice(-200);
        break;
      case 'session.tool.input.started':
        this.#latest = String(data.name);
        break;
      case 'session.tool.called': {
        const [argument] = Object.values(data.input ?? {}).filter((value) => typeof value === 'string');
        this.#latest = `${this.#latest.split(' ', 1)[0]} ${argument?.slice(0, 200) ?? ''}`;
        this.#runningTools.add(String(data.id));
        break;
      }
      case 'session.tool.success':
      case 'session.tool.failed':
        this.#runningTools.delete(String(data.id));
        break;
      case 'session.retry.scheduled':
        this.#latest = `retrying: ${Failure.safeParse(data.error).data?.message}`;
        break;
      case 'session.step.ended':
        this.#finishing = isOwn && data.finish !== 'tool-calls';
        break;
      case 'session.usage.updated':
        this.count(data.sessionID, Spend.parse(data), this.#finishing);
        break;
      case 'permission.asked':
        // A failure here means that the request was settled elsewhere, or that opencode is gone and `lose` was called.
        this.#answer(PermissionAsked.parse(data)).catch(() => {});
        break;
      case 'permission.replied':
        this.#openRequests.get(String(data.requestID))?.abort();
        this.#openRequests.delete(String(data.requestID));
        break;
      case 'session.execution.succeeded':
      case 'session.execution.failed':
      case 'session.execution.interrupted':
        if (isOwn) this.#settle.resolve(event);
    }
  }

  async #answer({ id, sessionID, action, resources }: ReturnType<typeof PermissionAsked.parse>): Promise<void> {
    const settled = new AbortController();
    this.#openRequests.set(id, settled);
    this.#latest = `asking permission: ${action} ${resources.join(' ')}`;
    const decision = await this.#turn.askPermission({ id, sessionId: sessionID, action, resources }, settled.signal);
    // Without a message, a rejection would end the turn.
    const message = decision === 'reject' ? REFUSAL : undefined;
    await this.#connection.call('permission.reply', { sessionID, requestID: id, decision, message });
  }
}
