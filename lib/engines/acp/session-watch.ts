import type {
  PermissionOptionKind,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import { activityText, type EngineError, type PermissionAnswer, type Turn } from '../engine.ts';
import { endsRetries } from '../provider-failure.ts';
import { retriedFailure } from './failure.ts';
import { pathsOf, ruleOn } from './permissions.ts';
import type { UsageMeter } from './usage.ts';

/** An answer never becomes wider than it was given, and a refusal is not stored in the user's own settings. */
const OPTIONS: Record<PermissionAnswer, PermissionOptionKind[]> = {
  once: ['allow_once'],
  always: ['allow_always', 'allow_once'],
  reject: ['reject_once'],
};

/** Follows one prompt. It collects the reply, answers the agent's requests, and tells the turn of progress and cost. */
export class SessionWatch {
  /** What the agent has said since its latest tool call began. */
  reply = '';
  /** The latest request was refused. */
  refused = false;
  readonly #turn: Turn;
  readonly #meter: UsageMeter;
  readonly #giveUp: (error: EngineError) => void;
  readonly #runningTools = new Map<string, ToolCallUpdate>();
  #latest = 'waiting for the model';
  #openRequests = 0;
  #retries = 0;

  constructor(turn: Turn, meter: UsageMeter, giveUp: (error: EngineError) => void) {
    this.#turn = turn;
    this.#meter = meter;
    this.#giveUp = giveUp;
    this.#report();
  }

  see(update: SessionUpdate): void {
    const retried = retriedFailure(update);
    if (retried) this.#noteRetry(retried);
    else this.#note(update);
    this.#report();
  }

  /** `signal` fires when the agent withdraws the request, or the turn ends. */
  async answer(request: RequestPermissionRequest, signal: AbortSignal): Promise<RequestPermissionResponse> {
    const call = this.#merged(request.toolCall);
    const ruling = ruleOn(call, this.#turn);
    const answer = ruling === 'ask' ? await this.#askPerson(call, request.sessionId, signal) : ruling;
    const [option] = OPTIONS[answer].flatMap((kind) => request.options.filter((option) => option.kind === kind));
    this.refused = answer === 'reject' || !option;
    if (this.refused) this.#runningTools.delete(call.toolCallId);
    this.#report();
    return {
      outcome:
        option && !signal.aborted ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
    };
  }

  #note(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        // opencode passes on what its subagents say, and Gemini CLI marks where it begins a broken answer again.
        if (update.content.type !== 'text' || update._meta?.['opencode/child-session']) break;
        this.reply = (update._meta?.reset ? '' : this.reply) + update.content.text;
        this.#latest = this.reply.slice(-200);
        this.#retries = 0;
        break;
      case 'agent_thought_chunk':
        this.#latest = 'thinking';
        this.#retries = 0;
        break;
      case 'tool_call':
        this.reply = '';
        this.#retries = 0;
        this.#noteTool(update);
        break;
      case 'tool_call_update':
        this.#noteTool(update);
        break;
      case 'usage_update':
        this.#meter.update(update);
        // Words with no tool call after them may be the reply.
        this.#turn.onUsage(this.#meter.usage, this.reply !== '');
    }
  }

  #noteTool(update: ToolCallUpdate): void {
    const call = this.#merged(update);
    this.#latest = call.title ?? this.#latest;
    for (const part of update.content ?? [])
      if (part.type === 'content' && part.content.type === 'text') this.#turn.sandbox?.sawOutput(part.content.text);
    if (call.status === 'completed' || call.status === 'failed') this.#runningTools.delete(call.toolCallId);
    else this.#runningTools.set(call.toolCallId, call);
  }

  /** An update or a request need only hold the fields that have changed. */
  #merged(update: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    return {
      ...this.#runningTools.get(update.toolCallId),
      ...Object.fromEntries(given),
      toolCallId: update.toolCallId,
    };
  }

  #noteRetry(failure: EngineError): void {
    this.#latest = `retrying: ${failure.message}`;
    if (endsRetries(failure, ++this.#retries, this.#turn.agent)) this.#giveUp(failure);
  }

  async #askPerson(call: ToolCallUpdate, sessionId: string, signal: AbortSignal): Promise<PermissionAnswer> {
    const action = call.kind ?? 'other';
    const resources = [...(call.title ? [call.title] : []), ...pathsOf(call)];
    this.#latest = `asking permission: ${action} ${resources.join(' ')}`;
    this.#openRequests++;
    this.#report();
    try {
      // The agent's own id may repeat in another job, and may be no name for a file.
      return await this.#turn.askPermission({ id: crypto.randomUUID(), sessionId, action, resources }, signal);
    } finally {
      this.#openRequests--;
    }
  }

  #report(): void {
    const waiting = this.#runningTools.size + this.#openRequests > 0;
    // An agent need not announce a tool call until its model has written the whole of it.
    this.#turn.onActivity({
      text: activityText(this.#latest),
      waiting,
      unseen: true,
      retrying: this.#retries > 0,
    });
  }
}
