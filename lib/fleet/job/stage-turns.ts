import { join } from 'node:path';
import * as z from 'zod';
import { readAsset } from '../../base/assets.ts';
import { writeAtomic } from '../../base/files.ts';
import { splitFrontMatter } from '../../base/front-matter.ts';
import { Documents } from '../../documents/documents.ts';
import type { Task } from '../../documents/task.ts';
import { render } from '../../documents/templates.ts';
import { failedGates, runChecks } from '../../evidence/checks.ts';
import { changedFiles, reviewablePatch, type TreeRange } from '../../repo/diff.ts';
import { guardGitState } from '../../repo/git-guard.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { InvalidReply } from '../../runs/agent-step.ts';
import type { Run } from '../../runs/run.ts';
import { isVerification, pairOf, roleOf, type Stage, skillOf } from '../../tickets/stages.ts';
import { type Source, taskSource } from '../../workflows/background.ts';
import { bookkeepingFolders } from '../../workflows/bookkeeping.ts';
import { choice, jsonReply, Text } from '../../workflows/replies.ts';
import type { Job } from './job.ts';
import type { Move, Verdict, WrittenDocument } from './moves.ts';

const MAX_REPORT_CHARS = 60_000;

const VerdictReply = z.object({
  verdict: choice(['PASS', 'FAIL', 'UNCLEAR']),
  reason: Text,
  fault: choice(['code', 'document']).optional().catch(undefined),
});

/** A stage that has no loop of its own: the role's agent works with the stage's skill, and another judges the result. */
export async function workAndJudge(
  run: Run,
  job: Job,
  stage: Stage,
  feedback: string | undefined,
): Promise<Omit<Move, 'from' | 'step'>> {
  const { ticket, checks } = job.spec;
  const verifies = isVerification(stage);
  const promptData = () => ({ ...stageContext(run, job, stage), feedback, checks: verifies ? checks : [] });

  // On the light route, the last stage is only the verdict on the acceptance criteria.
  const report = verifies && ticket.route === 'light' ? undefined : await work(run, job, stage, promptData);
  const documents = report && !verifies ? [await run.once('saved', () => saveSpecification(job, stage, report))] : [];

  if (report && verifies) {
    const [failure] = failedGates(
      await run.once('checks', () => runChecks(run.project, checks, run.signal), `checks for ${stage}`),
    );
    if (failure)
      return {
        verdict: 'FAIL',
        reason: `The check \`${failure.command}\` fails: ${failure.output.slice(-1500)}`,
        documents,
      };
  }

  const verdict: Verdict = await run.ask({
    step: 'review-stage',
    role: 'reviewer',
    access: 'read',
    prompt: async () =>
      render(run.project.root, 'templates/review-stage', {
        ...promptData(),
        report,
        patch: await reviewablePatch(job.workspace.checkout, await rangeOf(job)),
      }),
    read: jsonReply(VerdictReply),
  });
  return { ...verdict, documents };
}

function work(run: Run, job: Job, stage: Stage, promptData: () => object): Promise<string> {
  const { root } = run.project;
  return run.ask({
    step: 'stage',
    role: roleOf(stage),
    access: 'write',
    async prompt() {
      const files = isVerification(stage) ? await changedFiles(job.workspace.checkout, await rangeOf(job)) : [];
      const { text, path } = readAsset(root, 'skills', skillOf(stage));
      return render(root, 'templates/stage', {
        ...promptData(),
        files,
        base: job.base,
        skill: splitFrontMatter(text, path).body.trim(),
      });
    },
    read(reply) {
      if (!reply.trim() || reply.length > MAX_REPORT_CHARS) {
        throw new InvalidReply(
          `The reply is the stage's report. It must not be empty, or over ${MAX_REPORT_CHARS} characters.`,
        );
      }
      return reply.trim();
    },
    guard: () => guardGitState(job.workspace.checkout, { isOurBranch: true }),
  });
}

function stageContext(run: Run, { spec }: Job, stage: Stage) {
  const documents = new Documents(run.project.root);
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

/** The document of a definition stage. Those of the first two travel with the task. */
function artifactOf(stage: Stage, task: Task, documents: Documents): Source | undefined {
  if (stage === 'requirements' || stage === 'system') return undefined;
  const path = stage === 'architecture' ? documents.architecturePath(task) : documents.planPath(task);
  const text = documents.read(path);
  return text ? { path, text } : undefined;
}

async function saveSpecification({ spec, workspace }: Job, stage: Stage, report: string): Promise<WrittenDocument> {
  const documents = new Documents(workspace.project.root);
  const path = documents.specificationPath(documents.findTask(spec.task.path), stage);
  const written = { path, text: `${report}\n`, before: documents.readRaw(path) };
  await writeAtomic(join(documents.root, path), written.text);
  return written;
}

async function rangeOf({ workspace: { checkout, project, excludedPaths }, base }: Job): Promise<TreeRange> {
  return { from: base, to: await snapshot(checkout), ignoring: [...bookkeepingFolders(project), ...excludedPaths] };
}
