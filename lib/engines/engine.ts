import { LemnosError } from '../base/errors.ts';

/** `read`: read, search and load skills. `research`: also the web. `write`: also edit and run commands. */
export type Access = 'read' | 'research' | 'write';

/** Who takes a turn. */
export interface Agent {
  name: string;
  /** `provider/model`, perhaps with `#variant`. The engine's own choice when absent. */
  model?: string;
  /** The engine has an agent of this name, and with it the instructions. */
  native: boolean;
  instructions: string;
}

/** Totals for one turn so far, its subagents included. */
export interface Usage {
  /** Zero when the model reports no cost. */
  costUsd: number;
  tokens: number;
}

export interface Activity {
  /** The latest text, tool call or request, in a few words. */
  text: string;
  /** A tool is running or a person is being asked, so silence is no stall. */
  waiting: boolean;
  sessionId?: string;
}

export interface PermissionRequest {
  id: string;
  sessionId: string;
  action: string;
  resources: string[];
}

export type PermissionAnswer = 'once' | 'always' | 'reject';

/** `signal` fires when the request is settled elsewhere, or the turn ends. */
export type AskPermission = (request: PermissionRequest, signal: AbortSignal) => Promise<PermissionAnswer>;

/** One prompt, answered with fresh context. */
export interface Turn {
  step: string;
  title: string;
  prompt: string;
  agent: Agent;
  access: Access;
  directory: string;
  ticket?: string;
  /** When it fires, the engine ends the turn and all that it started, then rejects. */
  signal: AbortSignal;
  onActivity(activity: Activity): void;
  /** `finishing`: the reply is already paid for, so stopping now would save nothing. */
  onUsage(usage: Usage, finishing: boolean): void;
  askPermission: AskPermission;
}

/** What an engine knows of the user's set-up. */
export interface Catalog {
  agents: { name: string; model?: string }[];
  /** Undefined when the engine cannot list its models. */
  models: string[] | undefined;
}

export interface Engine {
  catalog(): Promise<Catalog>;
  /** The agent's final reply. */
  run(turn: Turn): Promise<string>;
  close(): Promise<void>;
}

/** `set-up`: no retry can help, as with a missing program or a wrong key. `interrupted`: by the user, in the engine. */
export type EngineFailure = 'set-up' | 'interrupted' | 'rate-limit' | 'outage' | 'failed';

export class EngineError extends LemnosError {
  override name = 'EngineError';
  readonly kind: EngineFailure;

  constructor(kind: EngineFailure, message: string) {
    super(`engine-${kind}`, message);
    this.kind = kind;
  }
}

/** The prompt, led by the agent's instructions where the engine does not have them already. */
export function fullPrompt({ agent, prompt }: Turn): string {
  return agent.native || !agent.instructions ? prompt : `${agent.instructions}\n\n${prompt}`;
}
