import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { listFolder, readText } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import type { Named } from '../documents/names.ts';
import type { Report } from '../eval/report/report.ts';
import { CODE_VERDICT, JOB } from '../fleet/job/keys.ts';
import { type JobRecord, listJobRecords } from '../fleet/job/records.ts';
import { homeOf } from '../fleet/repository.ts';
import { registrationOf } from '../registry.ts';
import { reviewablePatch } from '../repo/diff.ts';
import { hasTree, openCheckout } from '../repo/git.ts';
import { NO_LIMIT } from '../runs/budget.ts';
import type { RunEvent } from '../runs/events.ts';
import { findRun, readRunOrWarn, runIds } from '../runs/history.ts';
import { readEvents, runFiles } from '../runs/journal.ts';
import { openQuestions } from '../runs/questions.ts';
import type { RunState } from '../runs/state.ts';
import { openStore } from '../tickets/store.ts';
import { isDone } from '../tickets/ticket.ts';
import { bookkeepingFolders } from '../workflows/bookkeeping.ts';
import { screenshotsIn } from '../workflows/orch/browser.ts';
import { ASSIGNMENT, CHECKS, keptRounds, WORK } from '../workflows/orch/records.ts';
import { isSettled, latestTry } from '../workflows/orch/unfinished.ts';
import { inputOf } from '../workflows/workflow.ts';
import { runOverview } from './overview.ts';
import { sessionsOf } from './sessions.ts';

const MAX_PROMPT_BYTES = 16 * 1024 * 1024;
const LOG_LINES = 300;

export function latestRuns(project: Project, limit: number) {
  const all = runRoots(project).flatMap((root) => runIds(root).map((id) => ({ root, id })));
  const latest = all.sort((a, b) => b.id.localeCompare(a.id)).slice(0, limit);
  const warnings: string[] = [];
  const documents = new Documents(project.root);
  const rows = latest.flatMap(({ root, id }) => {
    const state = readRunOrWarn(root, id, (warning) => warnings.push(warning));
    return state ? rowOf(root, state, documents) : [];
  });
  const isGoing = ({ status }: (typeof rows)[number]) => Number(status === 'running');
  rows.sort((a, b) => isGoing(b) - isGoing(a) || b.startedAt.localeCompare(a.startedAt));
  return { total: all.length, runs: rows, warnings };
}

export function runDetails(project: Project, id: string) {
  const { root, state } = locate(project, id);
  const { events } = readEvents(root, state.id);
  const jobs = listJobRecords(homeOf(project));
  const { message = null, issues = [], files = [], next = [] } = state.result ?? {};
  const { summary, report, evidence, requirements = [] } = CODE_VERDICT.in(state) ?? state.result ?? {};
  const row = rowOf(root, state);
  const isOver = row.status !== 'running';
  const standsInTree = isOver && row.decision !== 'undone' && registrationOf(state).resume === 'here';
  const isLatestTry = standsInTree && latestTry(root, state.start.subject)?.id === state.id;
  const jobsOfRun = jobs
    .filter(({ run_id, fleet_run_id }) => [run_id, fleet_run_id].includes(state.id))
    .map((job) => withTicketState(project, job));
  return {
    ...row,
    ...{ message, issues, files, next },
    ...{ summary, report, evidence, requirements },
    screenshots: screenshotsIn(keptRounds(state).at(-1)?.results ?? []),
    ...evalOf(state),
    questions: isOver && !row.decision ? openQuestions(state) : [],
    /** What a person can decide about the run now. */
    can: {
      steer: isLatestTry,
      accept: isLatestTry && !isSettled(root, state) && WORK.all(state).length > 0,
      // An eval's files are its reports, and no change to the project.
      undo: standsInTree && files.length > 0 && row.workflow !== 'eval',
      redo: row.decision === 'undone',
    },
    hasPlan: ASSIGNMENT.in(state)?.plan !== undefined,
    sessions: sessionsOf(events),
    /** The diff lacks the edits of a turn that is going on, or that a kill cut short. */
    isDiffBehind: WORK.all(state).at(-1)?.isCoding === true,
    lastEventAt: events.at(-1)?.at ?? state.startedAt,
    budgetUsd: budgetOf(project, state),
    threshold: ([...state.rounds.values()].at(-1)?.settings ?? project.config.review).threshold,
    turns: state.turns.map(({ reply, ...turn }) => ({ ...turn, replied: reply !== undefined })),
    checks: checksIn(events),
    rounds: [...state.rounds.values()],
    notes: state.notes,
    log: events.flatMap((event) => (event.type === 'log' ? { at: event.at, text: event.text } : [])).slice(-LOG_LINES),
    job: jobsOfRun.find(({ run_id }) => run_id === state.id) ?? null,
    jobs: jobsOfRun.filter(({ fleet_run_id }) => fleet_run_id === state.id),
    /** A key that changes whenever the diff does. */
    work: rangeOf(state)?.to ?? (state.result?.diff ? 'documents' : null),
  };
}

export function turnText(project: Project, id: string, number: number) {
  const { root, state } = locate(project, id);
  const record = state.turns[number - 1];
  if (!record) throw new UsageError('no-turn', `${state.id} has no turn ${number}. Count from 1.`);
  const prompt = readText(runFiles(root, state.id).prompt(number), MAX_PROMPT_BYTES);
  return { prompt: prompt ?? null, reply: record.reply ?? null };
}

export async function runPatch(project: Project, id: string) {
  const { root, state } = locate(project, id);
  const range = rangeOf(state);
  if (!range) return { patch: state.result?.diff ?? '' };
  if (!(await hasTree(root, range.to))) {
    throw new UsageError('diff-gone', `git has cleaned up the snapshots of ${state.id}. See your own history.`);
  }
  const ignoring = [...bookkeepingFolders(project), ...range.ignoring];
  return { patch: await reviewablePatch(await openCheckout(root), { ...range, ignoring }) };
}

/** The fleet's jobs keep their journals in the main checkout, which need not be this one. */
export function runRoots(project: Project): string[] {
  return [...new Set([project.root, homeOf(project)])];
}

/** The budget that a run last had. Null for a job, which spends its fleet's, and for a run without a limit. */
export function budgetOf({ config }: Project, state: RunState): number | null {
  if (inputOf(JOB, state) || state.budgetUsd === NO_LIMIT) return null;
  // A run of format 1 did not record what the config allowed, and would go on under today's.
  const { budgetUsd } = registrationOf(state).resume === 'as-fleet' ? config.fleet : config;
  return state.budgetUsd ?? state.configuredUsd ?? budgetUsd;
}

/** A failed job's record stays as it is when a person unblocks its ticket, which is then ready again. */
export function withTicketState(project: Project, job: JobRecord) {
  const ticket = job.state === 'FAILED' ? openStore(project, { name: job.project }).find(job.ticket_id) : undefined;
  return { ...job, isReady: ticket !== undefined && !ticket.blocked && !isDone(ticket) && !ticket.archived };
}

/** The file of a screenshot that a run took. Both names are looked up, so neither reaches the disk unchecked. */
export function screenshotFile(project: Project, id: string, name: string): string {
  const { root, state } = locate(project, id);
  const folder = join(runFiles(root, state.id).folder, 'screenshots');
  if (listFolder(folder).includes(name)) return join(folder, name);
  throw new UsageError('no-route', `${state.id} has no such screenshot.`);
}

/** A run's overview, under the title of the ticket or the document that it is about. */
export function rowOf(root: string, state: RunState, documents = new Documents(root)) {
  const ticket = inputOf(JOB, state)?.ticket;
  const overview = runOverview(root, state);
  const { subject, phase } = overview;
  const isSubject = ({ path }: Named) => path === subject;
  const document = documents.orNothing(subject, () => {
    if (documents.taskNames.some(isSubject)) return documents.findTask(subject);
    return documents.featureNames.some(isSubject) ? documents.findFeature(subject) : undefined;
  });
  const isIdle = state.result?.outcome === 'passed' && state.result.jobs?.length === 0;
  // A fleet's phase begins with a progress bar for terminals.
  return { ...overview, isIdle, title: ticket?.title ?? document?.title ?? null, phase: phase.replace(/[█░]+ ?/, '') };
}

/** The scores and the cases of an eval. Any other run has no arms. */
export function evalOf({ result }: RunState) {
  const { arms, cases = [], skipped = [] } = (result ?? {}) as Partial<Report>;
  return { arms, cases, skipped };
}

function locate(project: Project, id: string) {
  const root = runRoots(project).find((candidate) => runIds(candidate).includes(id)) ?? project.root;
  return { root, state: findRun(root, id) };
}

/** Each run of the checks, under a key that names its stage and round. A repeat within a round is numbered. */
function checksIn(events: RunEvent[]) {
  const counts = new Map<string, number>();
  return events.flatMap((event) => {
    const results = CHECKS.of(event);
    if (event.type !== 'value' || !results?.length) return [];
    const count = (counts.get(event.key) ?? 0) + 1;
    counts.set(event.key, count);
    return { key: count > 1 ? `${event.key}#${count}` : event.key, endedAt: event.at, results };
  });
}

/** From where the work began to its latest snapshot. */
function rangeOf(state: RunState) {
  const [start] = ASSIGNMENT.all(state);
  const work = WORK.all(state).at(-1);
  return start && work && { from: work.base ?? start.tree, to: work.tree, ignoring: start.ignoring ?? [] };
}
