import type { Config } from '../base/config-schema.ts';
import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import type { Limits } from '../runs/budget.ts';
import type { WorkflowResult } from '../runs/events.ts';
import { Key } from '../runs/key.ts';
import type { Run } from '../runs/run.ts';
import type { RunState } from '../runs/state.ts';

/** A kind of run, whose journals begin with an `Input`. */
export interface RunKind<Input = unknown> {
  /** The workflow's CLI command, and its name in journals. */
  name: string;
  /** Never set. It ties the kind to the type of its input. */
  input?: Input;
}

export interface Workflow<Input = unknown, Result = WorkflowResult> extends RunKind<Input> {
  /** Raise it when the steps or their records change, so that older runs are upgraded and newer ones are refused. */
  version: number;
  /** Of the runs for which this holds, only one at a time may work in a tree. */
  editsTree?(input: Input): boolean;
  /** True for a run whose turns and checks all run on other machines. It needs no engine and no sandbox here. */
  isRemote?(input: Input): boolean;
  /** The run's budget. When it is absent, the config's budget for one run applies. */
  limits?(config: Config): Limits;
  /** Files besides the run's own whose presence stops it. */
  stopFiles?(project: Project): string[];
  /** The files that a run has changed, for the summary of one that stops or fails before its end. */
  filesSoFar?(run: Run): Promise<string[]>;
  /** Appends the records that a run begun under version `from` lacks. A kill may make it run twice. */
  upgrade?(run: Run, from: number, input: Input): void | Promise<void>;
  run(run: Run, input: Input): Promise<Result>;
}

const VERSION = new Key<number>('version');

/** Begins or resumes a workflow, as a whole run or as a part of one. */
export async function enter<Input, Result>(workflow: Workflow<Input, Result>, run: Run, input: Input): Promise<Result> {
  const { start } = run.state;
  const recorded = run.recall(VERSION) ?? (start.workflow === workflow.name ? start.workflowVersion : undefined);
  // Journals of format 1 name no version, and all their workflows were at the first.
  const from = recorded ?? (run.state.format === 1 ? 1 : workflow.version);
  if (from > workflow.version)
    throw new UsageError('newer-journal', `Run ${run.state.id} was begun by a newer Lemnos. Upgrade to resume it.`);
  if (from < workflow.version) await workflow.upgrade?.(run, from, input);
  if (recorded !== workflow.version) run.record(VERSION, workflow.version);
  return workflow.run(run, input);
}

/** The input of a run, if it is of that kind. */
export function inputOf<Input>({ name }: RunKind<Input>, state: RunState | undefined): Input | undefined {
  return state?.start.workflow === name ? (state.start.input as Input) : undefined;
}
