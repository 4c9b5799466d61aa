import type { Project } from '../../base/project.ts';
import { type Checkout, hasTree, revision } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { editsIn, withEdits } from '../../repo/tree-edits.ts';
import { decisionOn } from '../../runs/decisions.ts';
import type { Issue, Tampered } from '../../runs/events.ts';
import { readRun } from '../../runs/history.ts';
import type { RunState } from '../../runs/state.ts';
import { listRunSummaries, type RunSummary, standsAsWork } from '../../runs/summaries.ts';
import { tamperedFiles } from '../../runs/tampering.ts';
import { bookkeepingFolders } from '../bookkeeping.ts';
import { saveCodeChanges } from '../undo/code-changes.ts';
import { inputOf } from '../workflow.ts';
import { failedChecksOf } from './progress.ts';
import { BASELINE, type Baseline, type EarlierWork, keptRounds, WORK } from './records.ts';
import { isRevisedSince } from './revised.ts';
import { orchWorkflow } from './workflow.ts';

/** The last /orch on each task that took a turn and was not undone, newest first. */
export function latestTrySummaries(root: string, runs: RunSummary[]): RunSummary[] {
  const latest = new Map<string, RunSummary>();
  for (const run of runs) {
    const { workflow, subject } = run.start;
    if (workflow === orchWorkflow.name && !latest.has(subject) && standsAsWork(root, run)) latest.set(subject, run);
  }
  return [...latest.values()];
}

export function latestTries(root: string, task?: string): RunState[] {
  const runs = listRunSummaries(root).filter(({ start: { subject } }) => subject === (task ?? subject));
  return latestTrySummaries(root, runs).flatMap(({ id }) => readRun(root, id) ?? []);
}

export function latestTry(root: string, task: string): RunState | undefined {
  return latestTries(root, task)[0];
}

/** Whether a run's work passed, or a person accepted it. */
export function isSettled(root: string, run: RunState): boolean {
  return run.result?.outcome === 'passed' || decisionOn(root, run.id) === 'accepted';
}

/** What was still wrong when a run ended. */
export function openIssuesOf(run: RunState): Issue[] {
  return (
    run.result?.issues ?? [...run.rounds.values()].at(-1)?.issues ?? inputOf(orchWorkflow, run)?.earlier?.issues ?? []
  );
}

/** What the last /orch on a task left to go on with, unless it passed or a person accepted it. */
export async function unfinishedWork(
  project: Project,
  checkout: Checkout,
  task: string,
): Promise<{ earlier?: EarlierWork; tampered?: Tampered }> {
  const last = latestTry(project.root, task);
  if (!last || isSettled(project.root, last)) return {};
  // The run that goes on from this one releases the snapshots of both.
  await saveCodeChanges(project, last);
  const tampered = tamperedFiles(project.root, last);
  const carried = inputOf(orchWorkflow, last)?.earlier;
  const baseline = carried?.baseline ?? BASELINE.in(last);
  const tree = baseline && (await baseNow(project, checkout, last, baseline));
  if (!tree) return { tampered };

  const rounds = keptRounds(last);
  const earlier = {
    baseline: { ...baseline, tree, holder: baseline.holder ?? last.id },
    issues: isRevisedSince(project, last) ? [] : openIssuesOf(last),
    failedChecks: rounds.length ? failedChecksOf(rounds.at(-1)) : carried?.failedChecks,
    reviewed: rounds.findLast(({ review }) => review) ?? carried?.reviewed,
    browse: rounds.at(-1)?.browse ?? carried?.browse,
    askedForProof: carried?.askedForProof || rounds.some(({ askedForProof }) => askedForProof),
  };
  return { earlier, tampered };
}

/** The tree to measure from, with the user's edits since the run in it. There is none once the work is gone or committed. */
async function baseNow(
  project: Project,
  checkout: Checkout,
  run: RunState,
  baseline: Baseline,
): Promise<string | undefined> {
  const range = (from: string, to: string) => ({ from, to, ignoring: bookkeepingFolders(project) });
  const [now, head] = await Promise.all([snapshot(checkout), revision(checkout.top, 'HEAD')]);
  const seen = WORK.in(run) ?? { tree: baseline.tree, base: baseline.tree, isCoding: true };
  if (!(await hasTree(checkout.top, seen.base)) || !(await hasTree(checkout.top, seen.tree))) return undefined;
  // Without a record of where the coder stopped, the user's commits could not be told from its work.
  if (seen.isCoding && head !== baseline.head) return undefined;

  const since = range(seen.tree, now);
  const base = seen.isCoding ? seen.base : await withEdits(checkout, seen.base, since, await editsIn(checkout, since));
  const work = await editsIn(checkout, range(base, now));
  const uncommitted = head ? await editsIn(checkout, range(head, now)) : work;
  const isCommitted =
    head !== baseline.head && !work.some(({ path }) => uncommitted.some((edit) => edit.path === path));
  return work.length && !isCommitted ? base : undefined;
}
