import { join } from 'node:path';
import { writeAtomic } from '../../base/files.ts';
import { Documents } from '../../documents/documents.ts';
import type { Task } from '../../documents/task.ts';
import { failedGates } from '../../evidence/checks.ts';
import { changedFiles } from '../../repo/diff.ts';
import { guardOwnBranch } from '../../repo/git-guard.ts';
import { InvalidReply } from '../../runs/agent-step.ts';
import type { Run } from '../../runs/run.ts';
import { watchForTampering } from '../../runs/tampering.ts';
import { isVerification, pairOf, roleOf, type Stage } from '../../tickets/stages.ts';
import { type Source, taskSource } from '../../workflows/background.ts';
import { checkCacheOf, currentChecks } from '../../workflows/orch/assignment.ts';
import { checkWork } from '../../workflows/orch/checking.ts';
import { WorkingTree } from '../../workflows/orch/working-tree.ts';
import { skillFor } from '../../workflows/skills.ts';
import { baselineOf } from './code-gate.ts';
import type { Job } from './job.ts';
import type { Move, WrittenDocument } from './moves.ts';
import { judgeStage } from './stage-verdict.ts';

const MAX_REPORT_CHARS = 60_000;

/** A stage that has no loop of its own: the role's agent works with the stage's skill, and another judges the result. */
export async function workAndJudge(
  run: Run,
  job: Job,
  stage: Stage,
  feedback: string | undefined,
): Promise<Omit<Move, 'from' | 'step'>> {
  const { ticket } = job.spec;
  const baseline = baselineOf(job);
  const checks = currentChecks(baseline, run.project);
  const verifies = isVerification(stage);
  const promptData = () => ({ ...stageContext(run, job, stage), feedback, checks: verifies ? checks : [] });

  // On the light route, the last stage is only the verdict on the acceptance criteria.
  const report = verifies && ticket.route === 'light' ? undefined : await work(run, job, stage, promptData);
  const documents =
    report && !verifies ? [await run.once('saved', () => saveSpecification(run, job, stage, report))] : [];

  if (report && verifies) {
    const workingTree = await WorkingTree.open(run, job.workspace.checkout, baseline);
    await workingTree.look();
    const [failure] = failedGates((await checkWork({ run, workingTree, cache: checkCacheOf(run) }, checks)).results);
    if (failure)
      return {
        verdict: 'FAIL',
        reason: `The check \`${failure.command}\` fails: ${failure.output.slice(-1500)}`,
        documents,
      };
  }

  // A tester's report only describes the tree, while a specification is itself what is judged.
  const subject = [stageContext(run, job, stage), verifies ? checks : report];
  return { ...(await judgeStage(run, job, subject, () => ({ ...promptData(), report }))), documents };
}

function work(run: Run, job: Job, stage: Stage, promptData: () => object): Promise<string> {
  return run.ask('stage', {
    role: roleOf(stage),
    access: 'write',
    async prompt() {
      const files = isVerification(stage)
        ? await changedFiles(job.workspace.checkout, await job.workspace.changesSince(job.base))
        : [];
      return run.render('templates/stage', {
        ...promptData(),
        files,
        base: job.base,
        skill: skillFor(run, stage),
      });
    },
    reply(report) {
      if (!report.trim() || report.length > MAX_REPORT_CHARS) {
        throw new InvalidReply(
          `The reply is the stage's report. It must not be empty, or over ${MAX_REPORT_CHARS} characters.`,
        );
      }
      return report.trim();
    },
    guard: () => guardTurn(run, job),
  });
}

/** Watches the job's branch and documents during a turn that may write. Call what it returns when the turn has ended. */
export async function guardTurn(run: Run, job: Job): Promise<() => Promise<void>> {
  const restoreBranch = await guardOwnBranch(job.workspace.checkout);
  const endWatch = watchForTampering(run.context, documentsOf(run, job));
  return () => {
    endWatch();
    return restoreBranch();
  };
}

/** The paths of the documents that judge the job's work. */
function documentsOf(run: Run, { spec }: Job): string[] {
  const documents = run.documents();
  const task = documents.findTask(spec.task.path);
  const specifications = taskSource(task, documents).specifications.map(({ path }) => path);
  return [task.path, documents.planPath(task), documents.architecturePath(task), ...specifications];
}

function stageContext(run: Run, { spec }: Job, stage: Stage) {
  const documents = run.documents();
  const task = documents.findTask(spec.task.path);
  const { id, acceptance_criteria: criteria } = spec.ticket;
  const pair = isVerification(stage) ? pairOf(stage) : undefined;
  return {
    id,
    stage,
    criteria,
    pair,
    task: taskSource(task, documents),
    artifact: pair && artifactOf(pair, task, documents),
  };
}

/** The document of a definition stage. The first two stages have none of their own: theirs come with the task. */
function artifactOf(stage: Stage, task: Task, documents: Documents): Source | undefined {
  if (stage === 'requirements' || stage === 'system') return undefined;
  const path = stage === 'architecture' ? documents.architecturePath(task) : documents.planPath(task);
  const text = documents.read(path);
  return text ? { path, text } : undefined;
}

async function saveSpecification(
  run: Run,
  { spec, workspace }: Job,
  stage: Stage,
  report: string,
): Promise<WrittenDocument> {
  const documents = new Documents(workspace.project.root);
  const path = documents.specificationPath(documents.findTask(spec.task.path), stage);
  const written = { path, text: `${report}\n`, before: await run.once('replaced', () => documents.readRaw(path)) };
  await writeAtomic(join(documents.root, path), written.text);
  return written;
}
