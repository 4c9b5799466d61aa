import { LemnosError } from '../base/errors.ts';
import { oneLine, truncate } from '../base/text.ts';
import type { Purpose } from '../sandbox/policy.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Pauses } from './pauses.ts';

/** `read`: read, search and load skills. `research`: also the web. `write`: also edit and run commands. */
export type Access = 'read' | 'research' | 'write';

/** Who takes a turn. */
export interface Agent {
  name: string;
  /** `provider/model`, perhaps with `#variant`. The engine's own choice when absent. */
  model?: string;
  /** One of the other engines, by name. The project's own when absent. */
  engine?: string;
  /** The engine has an agent of this name, and with it the instructions. */
  native: boolean;
  instructions: string;
  /** Of the very-high tier: its steps run twice, and are reconciled. */
  twice?: boolean;
  /** Who takes over, in order, while this one's provider is unavailable. */
  fallbacks?: Agent[];
}

/** The agent's model as the config names it, such as `claude:sonnet`. */
export function modelRefOf({ engine, model }: Agent): string | undefined {
  return engine ? `${engine}:${model ?? ''}` : model;
}

/** Totals for one turn so far, with its subagents, and without the earlier turns of its conversation. */
export interface Usage {
  /** Zero when the model reports no cost. */
  costUsd: number;
  tokens: number;
}

export const NO_USAGE: Usage = { costUsd: 0, tokens: 0 };

/** What was spent between two totals. */
export function usageSince(before: Usage, now: Usage): Usage {
  return { costUsd: now.costUsd - before.costUsd, tokens: now.tokens - before.tokens };
}

export interface Activity {
  /** The latest text, tool call or request, in a few words. */
  text: string;
  /** A tool is running or a person is being asked, so silence is no stall. */
  waiting: boolean;
  /** The model may be writing something that its program shows only when it is whole. */
  unseen?: boolean;
  /** The program waits to ask its provider again, so silence is an outage. */
  retrying?: boolean;
  sessionId?: string;
}

/** What an agent has said or done, shortened for `Activity.text`. */
export function activityText(latest: string): string {
  return truncate(oneLine(latest), 200);
}

export interface ToolCall {
  tool: string;
  input: unknown;
  output: string;
}

export interface PermissionRequest {
  id: string;
  sessionId: string;
  action: string;
  resources: string[];
}

export type PermissionAnswer = 'once' | 'always' | 'reject';

/** What an agent is told when its request is rejected. */
export const REFUSAL = 'Not permitted in this run. Go on without it, and say in your reply what you could not do.';

/** `signal` fires when the request is settled elsewhere, or the turn ends. */
export type AskPermission = (request: PermissionRequest, signal: AbortSignal) => Promise<PermissionAnswer>;

/** A request to go on in a conversation that this engine named earlier, for the same agent, access and directory. */
export interface Continuation {
  conversation: string;
  /** Takes the place of the turn's prompt, and is sent without the agent's instructions. */
  prompt: string;
}

/** How an engine confines a turn. It must call `open` or `cannotConfine` before its agent can act. */
export interface TurnSandbox {
  /** The sandbox is closed when the turn ends. */
  open(purpose?: Omit<Purpose, 'readOnly' | 'installs'>): Promise<Sandbox>;
  /** Says which rule the engine cannot keep. It throws when the sandbox is required. */
  cannotConfine(problem: string): void;
  /** Tells the user of a setting that the engine applies more strictly than they asked. */
  warn(text: string): void;
  /** Takes what a command or a tool printed, so that the user is told of the refusals in it. */
  sawOutput(output: string): void;
}

/** One prompt, answered with fresh context unless it continues a conversation or names a session. */
export interface Turn {
  step: string;
  title: string;
  prompt: string;
  agent: Agent;
  access: Access;
  directory: string;
  ticket?: string;
  /** An engine that cannot continue, or has lost the conversation, starts afresh with `prompt`. */
  continues?: Continuation;
  /** A session of the user's choice to go on in, which must exist. Only opencode has them. */
  sessionId?: string;
  /** Absent when the turn is not to be confined. */
  sandbox?: TurnSandbox;
  /** What is left of the budget, for an engine that cannot report its cost as it goes. */
  budgetUsd?: number;
  /** When it fires, the engine ends the turn and all that it started, then rejects. */
  signal: AbortSignal;
  onActivity(activity: Activity): void;
  /** `finishing`: the reply is already paid for, so stopping now would save nothing. */
  onUsage(usage: Usage, finishing: boolean): void;
  /** Names the conversation that the turn takes place in, if the engine could continue it later. */
  onConversation?(conversation: string): void;
  /** Gives the model's whole name, when the engine has found it from a part. */
  onModel?(model: string): void;
  /** Only opencode reports tool calls. */
  onToolCall?(call: ToolCall): void;
  askPermission: AskPermission;
}

/** What an engine knows of the user's set-up. */
export interface Catalog {
  agents: { name: string; model?: string }[];
  /** Undefined when the engine cannot list its models. */
  models: string[] | undefined;
  /** It has names of its own for models, such as `sonnet`, and judges them itself. */
  ownModelNames?: boolean;
}

export interface Engine {
  /** Fails when the engine is not there. `engine` asks about one of the others, as `Agent.engine` names it. */
  catalog(engine?: string): Promise<Catalog>;
  /** Returns the agent's final reply. Before it returns or throws, the agent has stopped and its cost is reported. */
  run(turn: Turn): Promise<string>;
  /** Ends what the engine keeps running for a directory, such as MCP servers. A later turn there starts them again. */
  release?(directory: string): Promise<void>;
  close(): Promise<void>;
  /** Shared by all who use this engine. */
  pauses?: Pauses;
}

/** `set-up`: no retry can help, as with a missing program or a wrong key. `interrupted`: by the user, in the engine. */
export type EngineFailure = 'set-up' | 'interrupted' | 'rate-limit' | 'outage' | 'failed';

export class EngineError extends LemnosError {
  override name = 'EngineError';
  readonly kind: EngineFailure;
  /** When the provider says that it will answer again, in milliseconds since 1970. */
  readonly retryAt: number | undefined;

  constructor(kind: EngineFailure, message: string, retryAt?: number) {
    super(`engine-${kind}`, message);
    this.kind = kind;
    this.retryAt = retryAt;
  }
}

/** The prompt, led by the agent's instructions where the engine does not have them already. */
export function fullPrompt({ agent, prompt }: Turn): string {
  return agent.native || !agent.instructions ? prompt : `${agent.instructions}\n\n${prompt}`;
}
