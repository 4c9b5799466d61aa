// What a project's own workflow is written against. It is public: add to it, and never change it.
import type * as z from 'zod';

export interface AskOptions {
  prompt: string;
  /** `coder`, `planner`, `reviewer`, `architect`, `researcher`, or one from the module's `agents`. */
  role?: string;
  /** `read` by default. `research` adds the web. */
  access?: 'read' | 'research' | 'write';
}

/** How the checks or a review judged the work. */
export interface Verdict {
  passed: boolean;
  message: string;
  /** What is still wrong. */
  issues: string[];
}

/**
 * Each step has a name of its own within the run. To resume, the workflow runs again from the top, and a finished step
 * returns its recorded result. So all that has an effect, or may come out differently, belongs in a step.
 */
export interface WorkflowApi {
  /** What was typed after the command. */
  text: string;
  /** The project's folder. */
  root: string;
  z: typeof z;
  /** An agent's reply. One that does not fit the schema `reply` is asked for again. */
  ask<Reply extends z.ZodType>(name: string, options: AskOptions & { reply: Reply }): Promise<z.output<Reply>>;
  ask(name: string, options: AskOptions): Promise<string>;
  /** A person's answer. With nobody there, the run stops until `lemnos answer` gives it. */
  askPerson(name: string, question: string, options?: string[]): Promise<string>;
  /** Does `work` once. Its result must be plain JSON. */
  once<Value>(name: string, work: (signal: AbortSignal) => Value | Promise<Value>): Promise<Value>;
  /** Runs a program without a shell, in the sandbox if that is on. */
  exec(name: string, command: string[]): Promise<{ ok: boolean; stdout: string; stderr: string }>;
  /** Runs the project's checks. */
  check(name: string): Promise<Verdict>;
  /** Runs /auto_plan on a task. */
  plan(name: string, options: { task: string }): Promise<Verdict>;
  /** Runs /orch on a task, with its plan if it has one, or on a request in words. */
  orch(name: string, options: { task: string } | { text: string }): Promise<Verdict>;
  /** Puts what the earlier steps changed through the code gate, as the answer to `text`. The coder fixes what it finds. */
  gate(name: string, options: { text: string }): Promise<Verdict>;
}

/** A workflow's report to the user. It can say that it fell short, but only code says that work is verified. */
export type WorkflowEnding = string | { report?: string; passed?: boolean } | undefined;

/** The default export of a module in `.lemnos/workflows`. */
export type WorkflowFunction = (api: WorkflowApi) => Promise<WorkflowEnding>;
