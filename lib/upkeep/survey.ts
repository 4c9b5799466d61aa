// Reads from the journals, documents and job records what `retention.ts` decides by.
import { UsageError } from '../base/errors.ts';
import { listFolder } from '../base/files.ts';
import { lockMirror } from '../base/lock.ts';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import { JOB } from '../fleet/job/keys.ts';
import { type JobRecord, listJobRecords } from '../fleet/job/records.ts';
import { unacceptedTickets } from '../fleet/merge-queue/report.ts';
import { homeOf } from '../fleet/repository.ts';
import { fleetWorkflow } from '../fleet/scheduler/workflow.ts';
import { decisionOn, readDecisions } from '../runs/decisions.ts';
import { isRunning, runIds } from '../runs/history.ts';
import { readEvents, replay, runsFolder } from '../runs/journal.ts';
import type { RunState } from '../runs/state.ts';
import { openStore } from '../tickets/store.ts';
import { delegateWorkflow } from '../workflows/delegate.ts';
import { ASSIGNMENT } from '../workflows/orch/records.ts';
import { orchWorkflow } from '../workflows/orch/workflow.ts';
import { inputOf } from '../workflows/workflow.ts';
import type { Need, RunFacts } from './retention.ts';

const TIME_IN_ID = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-.*/;

interface Surroundings {
  root: string;
  /** What has happened since this time is recent. */
  since: string;
  /** The paths of all tasks and features, archived ones too. */
  documents: Set<string>;
  /** The runs that job records name, each with why it must stay whole, if it must. */
  named: Map<string, Need | undefined>;
}

/** The facts of every run, newest first. A run whose journal cannot be read is passed to `warn`, and stays. */
export async function surveyRuns(
  project: Project,
  since: string,
  warn: (message: string) => void,
): Promise<RunFacts[]> {
  const { root } = project;
  const documents = new Documents(root);
  const names = [documents, documents.archive].flatMap(({ taskNames, featureNames }) => [
    ...taskNames,
    ...featureNames,
  ]);
  const surroundings = {
    root,
    since,
    documents: new Set(names.map(({ path }) => path)),
    named: await namedRuns(project),
  };
  // A run whose folder was deleted by hand has left its lock's mirror, and perhaps refs.
  const mirror = lockMirror(runsFolder(root));
  const ids = new Set([...runIds(root), ...(mirror ? listFolder(mirror) : [])].filter((id) => TIME_IN_ID.test(id)));
  const dated = [...ids].map((id) => {
    try {
      return factsOf(id, surroundings);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      warn(error.message);
      return { ...bareFacts(id), need: 'resumable' as const };
    }
  });
  return dated.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

function bareFacts(id: string): RunFacts & { startedAt: string } {
  const startedAt = id.replace(TIME_IN_ID, '$1-$2-$3T$4:$5:$6.999Z');
  return { id, startedAt, series: id, latestOf: [], holder: id, isNamed: false };
}

function factsOf(id: string, { root, since, documents, named }: Surroundings): RunFacts & { startedAt: string } {
  const bare = bareFacts(id);
  const wasRunning = isRunning(root, id);
  const { events } = readEvents(root, id);
  const { accepted, undos } = readDecisions(root, id);
  const times = [events.at(-1)?.at ?? bare.startedAt, accepted?.at ?? '', ...undos];
  const need = wasRunning ? 'running' : (named.get(id) ?? (times.some((time) => time > since) ? 'recent' : undefined));
  const run = replay(id, events);
  if (!run) return { ...bare, need, isOld: !need };

  const { workflow, subject } = run.start;
  const decision = decisionOn(root, id);
  const series = `${workflow} ${subject}`;
  const isWork = documents.has(subject) && run.turns.length > 0 && decision !== 'undone';
  const fleet = inputOf(fleetWorkflow, run);
  const orch = inputOf(orchWorkflow, run);
  return {
    id,
    startedAt: run.startedAt,
    need: need ?? (!decision && canBeResumed(run) ? 'resumable' : undefined),
    isOld: !need,
    series,
    latestOf: [fleet ? `${workflow} ${fleet.mode} ${fleet.project}` : workflow, ...(isWork ? [series] : [])],
    awaitsDecisionAs: orch && !decision && run.result?.outcome === 'below-threshold' ? series : undefined,
    holder: ASSIGNMENT.all(run).at(-1)?.holder ?? orch?.earlier?.baseline.holder ?? id,
    isNamed: named.has(id),
  };
}

/** A job goes on only through its record, and a delegated task only through its session. */
function canBeResumed({ start: { workflow }, result }: RunState): boolean {
  if (workflow === JOB.name || workflow === delegateWorkflow.name) return false;
  return result?.outcome !== 'passed' && result?.outcome !== 'below-threshold';
}

async function namedRuns(project: Project): Promise<Surroundings['named']> {
  const jobs = listJobRecords(homeOf(project));
  const named: Surroundings['named'] = new Map();
  for (const name of new Set(jobs.map((job) => job.project))) {
    const unaccepted = await unacceptedTickets(project, openStore(project, { name }));
    const isOpen = ({ state, ticket_id }: JobRecord) => state !== 'MERGED' || unaccepted.includes(ticket_id);
    for (const job of jobs.filter((each) => each.project === name)) {
      named.set(job.run_id, isOpen(job) ? 'unlanded' : undefined);
      if (isOpen(job)) named.set(job.fleet_run_id, undefined);
    }
  }
  return named;
}
