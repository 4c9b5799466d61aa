import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { oneLine, truncate } from '../base/text.ts';
import { JOB } from '../fleet/job/keys.ts';
import type { JobRecord } from '../fleet/job/records.ts';
import { waitingJobs } from '../fleet/job/waiting.ts';
import { decisionOn } from '../runs/decisions.ts';
import { findRun, isRunning, isSuperseded, readRun } from '../runs/history.ts';
import { openQuestions, type Question } from '../runs/questions.ts';
import type { RunState } from '../runs/state.ts';
import { listRunSummaries } from '../runs/summaries.ts';

/** A run or a job that waits for an answer. `name` is what `--run` takes for it. */
export type Waiting = { name: string; questions: Question[] } & ({ run: RunState } | { job: JobRecord });

/** The runs that wait for an answer, newest first, and then the fleet's jobs that do. */
export function allWaiting(project: Project, runs = listRunSummaries(project.root)): Waiting[] {
  const { root } = project;
  const waiting = runs
    .flatMap((run) => (run.hasOpenQuestions && !isSuperseded(run, runs) && readRun(root, run.id)) || [])
    .filter((run) => waits(root, run) && !isRunning(root, run.id));
  return [...waiting.map(ofRun), ...ofJobs(waitingJobs(project))];
}

/** What `name` means among all that wait: a run, a ticket, or a fleet with one waiting job. Without it, the only one. */
export function findWaiting(project: Project, name: string | undefined): Waiting {
  const found = name ? named(project, name) : allWaiting(project);
  const [only, other] = found;
  if (only && !other) return only;
  if (!only) {
    const subject = name ? `${name} waits for no answer` : 'No run waits for an answer';
    throw new UsageError('no-question', `${subject}.`, { shellAdvice: '`lemnos status` shows where each run stands.' });
  }
  const lines = found.map(({ name, questions }) => `--run ${name}: ${truncate(oneLine(questions[0]?.text ?? ''), 80)}`);
  throw new UsageError('ambiguous-run', `Several runs wait for an answer. Add one of these:\n${lines.join('\n')}`);
}

function named(project: Project, name: string): Waiting[] {
  const jobs = waitingJobs(project).filter(
    ({ ticket_id, run_id, fleet_run_id }) =>
      ticket_id.toLowerCase() === name.toLowerCase() || [run_id, fleet_run_id].some((id) => id.includes(name)),
  );
  if (jobs.length) return ofJobs(jobs);
  const run = findRun(project.root, name);
  return waits(project.root, run) ? [ofRun(run)] : [];
}

function waits(root: string, run: RunState): boolean {
  return run.start.workflow !== JOB.name && openQuestions(run).length > 0 && !decisionOn(root, run.id);
}

function ofRun(run: RunState): Waiting {
  return { name: run.id, questions: openQuestions(run), run };
}

function ofJobs(jobs: JobRecord[]): Waiting[] {
  return jobs.map((job) => {
    const isShared = jobs.some((other) => other !== job && other.ticket_id === job.ticket_id);
    return { name: isShared ? job.run_id : job.ticket_id, questions: job.questions ?? [], job };
  });
}
