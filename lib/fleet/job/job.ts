import type { JobSpec } from '../executors/executor.ts';
import type { Workspace } from './workspace.ts';

export interface Job {
  spec: JobSpec;
  workspace: Workspace;
  /** The commit that the job's changes are measured from. */
  base: string;
}
