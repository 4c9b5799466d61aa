import type { Config } from '../base/config-schema.ts';
import type { Project } from '../base/project.ts';
import type { Limits } from '../runs/budget.ts';
import type { WorkflowResult } from '../runs/events.ts';
import type { Run } from '../runs/run.ts';

export interface Workflow<Input = unknown> {
  /** Its CLI command, and its name in journals. */
  name: string;
  /** Only one at a time may run in a working tree. */
  editsTree?: boolean;
  /** The config's budget for one run when absent. */
  limits?(config: Config): Limits;
  /** Files besides the run's own whose presence stops it. */
  stopFiles?(project: Project): string[];
  run(run: Run, input: Input): Promise<WorkflowResult>;
}
