import { editsIn } from '../../repo/tree-edits.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import { CHECKPOINT } from '../../tickets/ticket.ts';
import { type Baseline, CODE_ROUND, type EarlierWork, type OrchInput } from '../../workflows/orch/records.ts';
import { orchWorkflow } from '../../workflows/orch/workflow.ts';
import { enter } from '../../workflows/workflow.ts';
import type { Job } from './job.ts';
import { CODE_VERDICT, READ_BY_STAGE } from './keys.ts';

type GateOptions = Pick<OrchInput, 'judgeOnly' | 'judgeFirst' | 'assumedSmall'> &
  Partial<Pick<EarlierWork, 'issues' | 'mergedWork'>>;

export function baselineOf({ spec, workspace, base }: Job): Baseline {
  return { tree: base, head: base, checks: spec.checks, ignoring: workspace.excludedPaths };
}

/** Runs /orch on the job's work, and records its verdict for the whole job. */
export async function runCodeGate(
  run: Run,
  job: Job,
  { issues = [], judgeOnly, judgeFirst, assumedSmall, mergedWork }: GateOptions,
): Promise<WorkflowResult> {
  const documents = run.documents();
  const task = documents.findTask(job.spec.task.path);
  const rounds = CODE_ROUND.all(run.state);
  const earlier = {
    baseline: baselineOf(job),
    issues,
    mergedWork,
    reviewed: rounds.findLast(({ review }) => review),
    readByStage: judgeOnly ? READ_BY_STAGE.in(run.state)?.tree : undefined,
    browse: rounds.findLast(({ browse }) => browse)?.browse,
    askedForProof: rounds.some(({ askedForProof }) => askedForProof),
  };
  const result = await enter(orchWorkflow, run, {
    task: task.path,
    plan: documents.planOf(task)?.path,
    earlier,
    judgeOnly,
    judgeFirst,
    assumedSmall,
    onlyVerifies: job.spec.ticket.labels.includes(CHECKPOINT),
  });
  const { outcome, score, verified, evidence, requirements, summary, report } = result;
  const tree = outcome === 'passed' ? CODE_ROUND.all(run.state).at(-1)?.tree : undefined;
  run.context.journal.append(CODE_VERDICT.event({ tree, score, verified, evidence, requirements, summary, report }));
  return result;
}

/** Whether the worktree holds just what passed the code gate, or nothing to land. */
export async function hasPassedCodeGate(run: Run, { workspace, base }: Job): Promise<boolean> {
  const range = await workspace.changesSince(CODE_VERDICT.in(run.state)?.tree ?? base);
  return (await editsIn(workspace.checkout, range)).length === 0;
}
