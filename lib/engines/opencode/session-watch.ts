import { activityText, EngineError, REFUSAL, type ToolCall, type Turn } from '../engine.ts';
import { endsRetries } from '../provider-failure.ts';
import { engineError, retryError } from './failure.ts';
import {
  type Connection,
  Failure,
  JobEnded,
  JobStarted,
  PermissionAsked,
  RetryScheduled,
  type SessionEvent,
  Spend,
  spokenText,
  ToolResult,
} from './protocol.ts';
import type { SessionTree } from './session-tree.ts';

/** Follows the events of one session and its subagents, and tells the turn of progress, cost and requests. */
export class SessionWatch {
  readonly sessionID: string;
  /** Resolves when the agent has finished, and rejects with whatever else ends the turn. */
  readonly ended: Promise<void>;
  /** The shells and subagents in the background, by id, until opencode has told their agent that they ended. */
  readonly jobs = new Map<string, 'shell' | 'subagent'>();
  readonly #connection: Connection;
  readonly #turn: Turn;
  readonly #tree: SessionTree;
  readonly #runningTools = new Map<string, Omit<ToolCall, 'output'>>();
  /** The names of the tools whose arguments a model is still writing. opencode says nothing meanwhile. */
  readonly #begunTools = new Map<string, string>();
  readonly #openRequests = new Map<string, AbortController>();
  #settle = { resolve: () => {}, reject: (_: unknown) => {} };
  #latest = 'waiting for the model';
  #begun = false;
  #finishing = false;
  /** The session's current step calls a tool or writes a summary, and so is not the reply. */
  #goesOn = false;
  #retries = 0;

  constructor(connection: Connection, tree: SessionTree, turn: Turn) {
    this.#connection = connection;
    this.sessionID = tree.sessionID;
    this.#turn = turn;
    this.#tree = tree;
    this.ended = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // It may reject before the prompt is even sent.
    this.ended.catch(() => {});
  }

  /** The ids of this session and its descendants. */
  get sessions(): string[] {
    return this.#tree.sessions;
  }

  see(event: SessionEvent | undefined): void {
    if (!event) return;
    const { type, data } = event;
    if (type === 'session.created' && this.#tree.has(String(data.parentID))) this.#tree.set(data.sessionID);
    if (!this.#tree.has(data.sessionID)) return;
    this.#note(event);
    const waiting = this.#runningTools.size + this.#openRequests.size > 0;
    this.#turn.onActivity({
      text: activityText(this.#latest),
      waiting,
      unseen: this.#begunTools.size > 0,
      sessionId: this.sessionID,
    });
  }

  fail(error: unknown): void {
    this.#settle.reject(error);
  }

  count(sessionID: string, spend: Spend, finishing: boolean): void {
    this.#tree.set(sessionID, spend);
    this.#turn.onUsage(this.#tree.turnUsage, finishing);
  }

  /** Withdraws the permission requests that nobody has answered. */
  close(): void {
    for (const request of this.#openRequests.values()) request.abort();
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
        this.#begunTools.set(String(data.id), this.#latest);
        this.#goesOn ||= isOwn;
        break;
      case 'session.tool.called': {
        const [argument] = Object.values(data.input ?? {}).filter((value) => typeof value === 'string');
        const tool = this.#begunTools.get(String(data.id)) ?? 'tool';
        this.#begunTools.delete(String(data.id));
        this.#latest = `${tool} ${argument?.slice(0, 200) ?? ''}`;
        this.#runningTools.set(String(data.id), { tool, input: data.input });
        break;
      }
      case 'session.tool.success':
      case 'session.tool.failed': {
        const call = this.#runningTools.get(String(data.id));
        const result = ToolResult.parse(data);
        if (call) this.#turn.onToolCall?.({ ...call, output: result.error?.message ?? spokenText(result) });
        this.#runningTools.delete(String(data.id));
        this.#begunTools.delete(String(data.id));
        const job = JobStarted.safeParse(data).data?.metadata;
        if (job?.shellID) this.jobs.set(job.shellID, 'shell');
        else if (job?.sessionID) this.jobs.set(job.sessionID, 'subagent');
        break;
      }
      case 'session.inbox.enqueued': {
        const job = JobEnded.safeParse(data).data?.item.payload.metadata;
        this.jobs.delete(job?.shellID ?? job?.childID ?? '');
        break;
      }
      case 'session.step.started':
        this.#begun = true;
        break;
      case 'session.retry.scheduled':
        this.#noteRetry(RetryScheduled.safeParse(data).data);
        break;
      case 'session.step.ended':
        this.#retries = 0;
        // Some providers give "stop" as the reason even when they call tools.
        this.#finishing = isOwn && data.finish === 'stop' && !this.#goesOn;
        if (isOwn) this.#goesOn = false;
        break;
      case 'session.compaction.started':
        if (isOwn) this.#noteCompaction();
        break;
      case 'session.compaction.ended':
        if (isOwn) this.#goesOn = false;
        break;
      case 'session.usage.updated':
        this.count(data.sessionID, Spend.parse(data), this.#finishing);
        break;
      case 'permission.asked':
        // A failure here means that the request was settled elsewhere, or that opencode is gone and `fail` was called.
        this.#answer(PermissionAsked.parse(data)).catch(() => {});
        break;
      case 'permission.replied':
        this.#openRequests.get(String(data.requestID))?.abort();
        this.#openRequests.delete(String(data.requestID));
        break;
      case 'session.execution.succeeded':
        // Moving a session to another folder is an execution too, in which the model takes no step.
        if (isOwn && this.#begun) this.#settle.resolve();
        break;
      case 'session.execution.failed':
        if (isOwn) this.fail(engineError(Failure.parse(data.error)));
        break;
      case 'session.execution.interrupted':
        if (isOwn) this.fail(new EngineError('interrupted', "The agent's session was interrupted in opencode."));
    }
  }

  #noteRetry(retry: RetryScheduled | undefined): void {
    if (!retry) return;
    this.#latest = `retrying: ${retry.error.message}`;
    this.#begunTools.clear();
    const error = retryError(retry.error, retry.at);
    if (endsRetries(error, ++this.#retries, this.#turn.agent)) this.fail(error);
  }

  /** v1 compacts a full session even after the reply, and would then set the agent to work again. */
  #noteCompaction(): void {
    this.#latest = 'compacting the session';
    this.#goesOn = true;
    if (!this.#finishing) return;
    this.#tree.canContinue = false;
    this.#settle.resolve();
  }

  async #answer({ id, sessionID, action, resources }: PermissionAsked): Promise<void> {
    const settled = new AbortController();
    this.#openRequests.set(id, settled);
    this.#latest = `asking permission: ${action} ${resources.join(' ')}`;
    const decision = await this.#turn.askPermission({ id, sessionId: sessionID, action, resources }, settled.signal);
    // Without a message, a rejection would end the turn.
    const message = decision === 'reject' ? REFUSAL : undefined;
    await this.#connection.call('permission.reply', { sessionID, requestID: id, decision, message });
  }
}
