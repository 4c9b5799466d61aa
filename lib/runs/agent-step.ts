import type { Access } from '../engines/engine.ts';

/** Thrown by a reply's reader. The next attempt is told the message. */
export class InvalidReply extends Error {
  override name = 'InvalidReply';
}

export interface AgentStep<Answer> {
  step: string;
  /** Tells repeats of one step apart. */
  round?: number;
  /** Tells apart the turns of one round: a lens, or a second pass. */
  variant?: string;
  role: string;
  access: Access;
  /** Called only when a turn is really needed. */
  prompt(): string | Promise<string>;
  /**
   * Steps of one run that give the same name share a conversation, in any scope. Steps that run side by side, such as
   * a panel's lenses, each need their own name.
   */
  conversation?: string;
  /**
   * A shorter prompt, for an agent that remembers the earlier steps of `conversation`. `prompt` is sent instead after a
   * restart or a failed turn, when the agent, model or access differs, and on an engine that cannot continue.
   */
  followUp?(): string | Promise<string>;
  read(reply: string): Answer;
  /** Makes one answer of two, where code can. Otherwise a third turn does. */
  reconcile?(first: Answer, second: Answer): Answer;
  /** Called before each new turn. What it returns is called after the turn, however it ends. */
  guard?(): Promise<() => Promise<void>>;
}
