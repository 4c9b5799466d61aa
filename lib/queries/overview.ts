import { join } from 'node:path';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import type { Task } from '../documents/task.ts';
import { JOB } from '../fleet/job/keys.ts';
import { reconciledTickets } from '../fleet/merge-queue/reconcile.ts';
import { unacceptedTickets } from '../fleet/merge-queue/report.ts';
import { type Decision, decisionOn } from '../runs/decisions.ts';
import { isRunning, type RunStatus, readRun, statusOf } from '../runs/history.ts';
import type { Spend } from '../runs/spend.ts';
import type { RunState } from '../runs/state.ts';
import { listRunSummaries, type RunSummary, standsAsWork } from '../runs/summaries.ts';
import { taskDocumentOf } from '../tickets/sources.ts';
import { openStore } from '../tickets/store.ts';
import { isDone, type Ticket } from '../tickets/ticket.ts';
import { isClosedByOrch } from '../workflows/orch/ticket.ts';
import { type WaitingQuestions, waitingQuestions } from './questions.ts';
import {
  type FeatureState,
  featureStanding,
  isFinished,
  type Progress,
  type Standing,
  type TaskState,
  taskStanding,
} from './standing.ts';

const RECENT_RUNS = 5;

export interface TaskOverview extends Standing<TaskState> {
  id: string;
  path: string;
  title: string;
  feature: string | null;
  ticket: string | null;
  ticketStatus: string | null;
  plan: string | null;
  /** The plan's score. Null when there is no plan, or it is unscored. */
  score: number | null;
  /** The score of the job that landed it, or else of the last /orch, on this machine. */
  codeScore: number | null;
  progress: Progress;
  /** The paths of the tasks that this one waits for. */
  dependsOn: string[];
  unresolved: string[];
}

export interface FeatureOverview extends Standing<FeatureState> {
  id: string;
  path: string;
  title: string;
  progress: Progress;
}

export interface RunOverview extends Spend {
  runId: string;
  workflow: string;
  subject: string;
  status: RunStatus;
  /** What a person decided about the run after it ended. */
  decision?: Decision;
  phase: string;
  score: number | null;
  startedAt: string;
}

export interface Overview {
  features: FeatureOverview[];
  tasks: TaskOverview[];
  questions: WaitingQuestions[];
  /** How many tasks and features are in the archive. */
  archived: number;
  /** The latest few, and all that are running. */
  runs: RunOverview[];
  /** Files that could not be read. */
  warnings: string[];
}

/** What is known of a project beyond its documents. */
interface Sources {
  documents: Documents;
  /** By their subject, newest first. */
  runs: Map<string, RunSummary[]>;
  /** By the full path of their task. */
  tickets: Map<string | undefined, Ticket>;
  unaccepted: string[];
  /** The paths of the documents, and the ids of the tickets, that wait for an answer. */
  waiting: Set<string>;
}

/** Where everything in a project stands, from its documents, tickets and journals. */
export async function overview(project: Project): Promise<Overview> {
  const { root } = project;
  const documents = new Documents(root);
  const warnings: string[] = [];
  const runs = listRunSummaries(root, (warning) => warnings.push(warning));
  const store = openStore(project, { warn: (warning) => warnings.push(warning) });
  const questions = waitingQuestions(project, runs);
  const sources: Sources = {
    documents,
    runs: bySubject(runs),
    tickets: new Map(
      (await reconciledTickets(project, store)).map((ticket) => [taskDocumentOf(store, ticket), ticket]),
    ),
    unaccepted: await unacceptedTickets(project, store),
    waiting: new Set(questions.map(({ subject }) => subject)),
  };
  const tasks = documents.tasks().map((task) => taskOverview(task, sources));
  const features = documents.features().map(({ id, path, title }) => {
    const own = tasks.filter(({ feature }) => feature === path);
    const progress = { done: own.filter(isFinished).length, total: own.length };
    return { id, path, title, ...featureStanding(own, sources.waiting.has(path)), progress };
  });
  return {
    features,
    tasks,
    questions,
    archived: documents.archive.taskNames.length + documents.archive.featureNames.length,
    runs: runs
      .filter(({ id, result }, index) => index < RECENT_RUNS || (!result && isRunning(root, id)))
      .flatMap(({ id }) => readRun(root, id) ?? [])
      .map((run) => runOverview(root, run)),
    warnings: [...documents.unreadable.values(), ...warnings],
  };
}

function bySubject(runs: RunSummary[]): Map<string, RunSummary[]> {
  const groups = new Map<string, RunSummary[]>(runs.map(({ start }) => [start.subject, []]));
  for (const run of runs) groups.get(run.start.subject)?.push(run);
  return groups;
}

export function runOverview(root: string, run: RunState): RunOverview {
  const { id, start, phase, result, startedAt, usage } = run;
  const { workflow, subject } = start;
  return {
    runId: id,
    workflow,
    subject,
    status: statusOf(root, run),
    decision: decisionOn(root, id),
    phase,
    score: result?.score ?? null,
    startedAt,
    ...usage,
  };
}

function taskOverview(task: Task, { documents, runs, tickets, unaccepted, waiting }: Sources): TaskOverview {
  const plan = documents.orNothing(documents.planPath(task), () => documents.planOf(task));
  const worked = runs.get(task.path)?.find((run) => standsAsWork(documents.root, run));
  // Planning again puts earlier code out of date.
  const orch = worked?.start.workflow === 'orch' ? worked : undefined;
  const checklist = plan?.checklist ?? [];
  const progress = { done: checklist.filter(({ done }) => done).length, total: checklist.length };
  const { tasks, unresolved } = documents.dependenciesOf(task);
  const ticket = tickets.get(join(documents.root, task.path));
  const isWaiting = waiting.has(task.path) || (ticket !== undefined && waiting.has(ticket.id));
  const latest =
    ticket && isDone(ticket) && !isClosedByOrch(ticket)
      ? runs.get(ticket.id)?.find(({ start }) => start.workflow === JOB.name)
      : orch;
  const isAccepted = latest !== undefined && decisionOn(documents.root, latest.id) === 'accepted';
  const isUnmerged = ticket !== undefined && unaccepted.includes(ticket.id);
  return {
    id: task.id ?? task.stem,
    path: task.path,
    title: task.title,
    feature: documents.featureOf(task)?.path ?? null,
    ...taskStanding({ closed: task.closed, plan, progress, orch, isAccepted, ticket, isWaiting, isUnmerged }),
    ticket: ticket?.id ?? null,
    ticketStatus: ticket?.status ?? null,
    plan: plan?.path ?? null,
    score: plan?.review?.score ?? null,
    codeScore: latest?.result?.score ?? null,
    progress,
    dependsOn: tasks.map(({ path }) => path),
    unresolved,
  };
}
