// The steps that every workflow is made of, Lemnos's and a project's alike. It is public: add to it, and never change it.
import type * as z from 'zod';

export interface AskOptions {
  prompt: string;
  /** `coder`, `planner`, `reviewer`, `architect`, `researcher`, or one from the module's `agents`. */
  role?: string;
  /** `read` by default. `research` adds the web. */
  access?: 'read' | 'research' | 'write';
}

/**
 * Each step has a name of its own within the run. To resume, the workflow runs again from the top, and a finished step
 * returns its recorded result. So all that has an effect, or may come out differently, belongs in a step.
 */
export interface StepApi {
  /** An agent's reply. One that does not fit the schema `reply` is asked for again. */
  ask<Reply extends z.ZodType>(name: string, options: AskOptions & { reply: Reply }): Promise<z.output<Reply>>;
  ask(name: string, options: AskOptions): Promise<string>;
  /** A person's answer. With nobody there, the run stops until `lemnos answer` gives it. */
  askPerson(name: string, question: string, options?: string[]): Promise<string>;
  /** Does `work` once. Its result must be plain JSON. */
  once<Value>(name: string, work: (signal: AbortSignal) => Value | Promise<Value>): Promise<Value>;
}
