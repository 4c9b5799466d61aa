import { Documents } from '../../documents/documents.ts';
import { canVerify } from '../../evidence/checks.ts';
import { formatIssue } from '../../runs/describe.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import type { Stage } from '../../tickets/stages.ts';
import { orchWorkflow } from '../../workflows/orch/workflow.ts';
import { planWorkflow } from '../../workflows/plan/workflow.ts';
import type { Job } from './job.ts';
import type { Move } from './moves.ts';
import { workAndJudge } from './stage-turns.ts';

export interface StageOutcome extends Omit<Move, 'from' | 'step'> {
  /** The stage's own loop reached its cap, so another try would only repeat it. */
  shortfall?: boolean;
}

/** The work of each stage. Planning and implementation are the very workflows that people run by hand. */
export class Stages {
  /** Of the latest implementation. */
  standing: Pick<WorkflowResult, 'score' | 'verified'>;
  readonly #job: Job;

  constructor(job: Job) {
    this.#job = job;
    this.standing = { score: null, verified: canVerify(job.spec.checks) };
  }

  async work(run: Run, stage: Stage, feedback: string | undefined, previous: Move | undefined): Promise<StageOutcome> {
    if (stage === 'design' && previous?.from === 'architecture') {
      // One review covered both documents.
      return { verdict: 'PASS', reason: previous.reason, documents: [] };
    }
    if (stage === 'architecture' || stage === 'design') return this.#plan(run, stage, feedback);
    if (stage === 'implementation') return this.#implement(run, feedback);
    return workAndJudge(run, this.#job, stage, feedback);
  }

  /** The task's plan as it stands in the worktree. */
  plan(): string {
    const { documents, task } = this.#documents();
    return documents.planOf(task)?.text ?? '';
  }

  async #plan(run: Run, stage: Stage, feedback: string | undefined): Promise<StageOutcome> {
    const { documents, task } = this.#documents();
    const paths = [documents.architecturePath(task), documents.planPath(task)];
    const before = await run.once('before', () =>
      Object.fromEntries(paths.map((path) => [path, documents.readRaw(path)])),
    );
    const reviseArchitecture = stage === 'architecture' && feedback !== undefined;
    const result = await planWorkflow.run(run, { task: task.path, revise: feedback, reviseArchitecture });
    const written = (result.files ?? []).map((path) => ({
      path,
      text: documents.readRaw(path) ?? '',
      before: before[path],
    }));
    const saved = documents.planOf(task);
    const plan = saved && { hash: saved.hash, checklist: saved.checklist.map(({ text }) => text) };
    return { ...outcomeOf(result), documents: written, plan };
  }

  async #implement(run: Run, feedback: string | undefined): Promise<StageOutcome> {
    const { spec, workspace, base } = this.#job;
    const { documents, task } = this.#documents();
    const baseline = { tree: base, head: base, checks: spec.checks, ignoring: workspace.excludedPaths };
    const earlier = { baseline, issues: feedback ? [{ text: feedback }] : [] };
    const result = await orchWorkflow.run(run, { task: task.path, plan: documents.planOf(task)?.path, earlier });
    this.standing = { score: result.score, verified: result.verified };
    return { ...outcomeOf(result), documents: [] };
  }

  #documents() {
    const documents = new Documents(this.#job.workspace.project.root);
    return { documents, task: documents.findTask(this.#job.spec.task.path) };
  }
}

function outcomeOf({ outcome, message, issues = [] }: WorkflowResult): Omit<StageOutcome, 'documents'> {
  // The rest of the message speaks of a person's own working tree.
  const [gist = message] = message.split(/(?<=\.) /);
  if (outcome === 'passed') return { verdict: 'PASS', reason: gist };
  return { verdict: 'FAIL', reason: [gist, ...issues.map(formatIssue)].join(' '), shortfall: true };
}
