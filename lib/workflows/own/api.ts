// What a project's own workflow is written against. It is public: add to it, and never change it.
import type * as z from 'zod';
import type { StepApi } from '../../runs/step-api.ts';

/** How the checks or a review judged the work. */
export interface Verdict {
  passed: boolean;
  message: string;
  /** What is still wrong. */
  issues: string[];
}

/** The steps of every workflow, and those that run a program or one of Lemnos's workflows. */
export interface WorkflowApi extends StepApi {
  /** What was typed after the command. */
  text: string;
  /** The project's folder. */
  root: string;
  z: typeof z;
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
