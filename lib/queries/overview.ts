import { join } from 'node:path';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import type { Plan } from '../documents/plan.ts';
import type { Task } from '../documents/task.ts';
import type { Usage } from '../engines/engine.ts';
import { type Decision, decisionOn } from '../runs/decisions.ts';
import { listRuns, type RunStatus, statusOf } from '../runs/history.ts';
import type { RunState } from '../runs/state.ts';
import { taskDocumentOf } from '../tickets/sources.ts';
import { openStore } from '../tickets/store.ts';
import { isDone, isRunning, type Ticket } from '../tickets/ticket.ts';

export type TaskState = 'new' | 'planned' | 'plan-short' | 'in-progress' | 'code-short' | 'accepted' | 'done';

export interface Progress {
  done: number;
  total: number;
}

export interface TaskOverview {
  id: string;
  path: string;
  title: string;
  feature: string | null;
  state: TaskState;
  ticket: string | null;
  plan: string | null;
  /** The plan's score. Null when there is no plan, or it is unscored. */
  score: number | null;
  /** The score of the last /orch on this machine. */
  codeScore: number | null;
  progress: Progress;
  /** The paths of the tasks that this one waits for. */
  dependsOn: string[];
  unresolved: string[];
}

export interface FeatureOverview {
  id: string;
  path: string;
  title: string;
  state: 'new' | 'decomposed' | 'in-progress' | 'done';
  progress: Progress;
}

export interface RunOverview extends Usage {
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
  runs: RunOverview[];
  /** Files that could not be read. */
  warnings: string[];
}

/** Where everything in a project stands, from its documents and its journals. */
export function overview(project: Project): Overview {
  const { root } = project;
  const documents = new Documents(root);
  const warnings: string[] = [];
  const runs = listRuns(root, undefined, (warning) => warnings.push(warning));
  const store = openStore(project, { warn: (warning) => warnings.push(warning) });
  const tickets = new Map(store.all({ archived: true }).map((ticket) => [taskDocumentOf(store, ticket), ticket]));
  const tasks = documents
    .tasks()
    .map((task) => taskOverview(task, documents, runs, tickets.get(join(root, task.path))));
  const features = documents.features().map(({ id, path, title }) => ({
    id,
    path,
    title,
    ...featureProgress(tasks.filter(({ feature }) => feature === path)),
  }));
  return {
    features,
    tasks,
    runs: runs.map((run) => runOverview(root, run)),
    warnings: [...documents.unreadable.values(), ...warnings],
  };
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

function taskOverview(task: Task, documents: Documents, runs: RunState[], ticket: Ticket | undefined): TaskOverview {
  const plan = documents.orNothing(documents.planPath(task), () => documents.planOf(task));
  const worked = runs.filter(
    ({ id, start, turns }) =>
      start.subject === task.path && turns.length > 0 && decisionOn(documents.root, id) !== 'undone',
  );
  // Planning again puts earlier code out of date.
  const orch = worked[0]?.start.workflow === 'orch' ? worked[0] : undefined;
  const checklist = plan?.checklist ?? [];
  const progress = { done: checklist.filter(({ done }) => done).length, total: checklist.length };
  const { tasks, unresolved } = documents.dependenciesOf(task);
  return {
    id: task.id ?? task.stem,
    path: task.path,
    title: task.title,
    feature: documents.featureOf(task)?.path ?? null,
    state:
      task.closed || isDone(ticket)
        ? 'done'
        : ticket && isRunning(ticket)
          ? 'in-progress'
          : orch && decisionOn(documents.root, orch.id)
            ? 'accepted'
            : stateOf(plan, progress, orch),
    ticket: ticket?.id ?? null,
    plan: plan?.path ?? null,
    score: plan?.review?.score ?? null,
    codeScore: orch?.result?.score ?? null,
    progress,
    dependsOn: tasks.map(({ path }) => path),
    unresolved,
  };
}

function stateOf(plan: Plan | undefined, { done, total }: Progress, orch: RunState | undefined): TaskState {
  const outcome = orch?.result?.outcome;
  if (outcome === 'below-threshold') return 'code-short';
  if (outcome === 'passed' || (total > 0 && done === total)) return 'done';
  if (orch || done > 0) return 'in-progress';
  if (!plan) return 'new';
  return plan.review?.outcome === 'below-threshold' ? 'plan-short' : 'planned';
}

function featureProgress(tasks: TaskOverview[]): Pick<FeatureOverview, 'state' | 'progress'> {
  const progress = {
    done: tasks.filter(({ state }) => state === 'done' || state === 'accepted').length,
    total: tasks.length,
  };
  if (tasks.length === 0) return { state: 'new', progress };
  if (progress.done === progress.total) return { state: 'done', progress };
  return { state: tasks.every(({ state }) => state === 'new') ? 'decomposed' : 'in-progress', progress };
}
