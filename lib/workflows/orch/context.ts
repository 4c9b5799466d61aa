import type { CheckCache } from '../../evidence/check-cache.ts';
import type { Run } from '../../runs/run.ts';
import type { Assignment, CodeRound, OrchInput } from './records.ts';
import type { Ticks } from './ticks.ts';
import type { WorkingTree } from './working-tree.ts';

/** What the steps of one /orch share. */
export interface OrchContext {
  run: Run;
  input: OrchInput;
  assignment: Assignment;
  workingTree: WorkingTree;
  ticks: Ticks;
  cache: CheckCache;
  /** The finished rounds, oldest first. */
  rounds: CodeRound[];
}
