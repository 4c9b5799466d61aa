// All that waits for a person, apart from permission requests and landed work.
import type { Project } from '../base/project.ts';
import { readJobRecord } from '../fleet/job/records.ts';
import { decisionOn } from '../runs/decisions.ts';
import { readRun } from '../runs/history.ts';
import { listRunSummaries, type RunSummary } from '../runs/summaries.ts';
import { openStore } from '../tickets/store.ts';
import { latestTrySummaries } from '../workflows/orch/unfinished.ts';
import { cardOf, needsPerson } from './board.ts';
import { liveTickets, projectsBeside } from './live-tickets.ts';
import { evalOf, rowOf } from './runs.ts';
import { allWaiting } from './waiting.ts';

const MAX_BLOCKED = 50;
const MAX_EVALS = 3;

export function readInbox(project: Project) {
  const { root } = project;
  const runs = listRunSummaries(root);
  const details = ({ id }: RunSummary) => {
    const state = readRun(root, id);
    return state ? { ...rowOf(root, state), message: state.result?.message ?? '', arms: evalOf(state).arms } : [];
  };
  const questions = allWaiting(project, runs).map(({ questions, ...of }) => {
    const row =
      'run' in of ? rowOf(root, of.run) : { runId: of.job.run_id, subject: of.job.ticket_id, title: of.job.title };
    return { name: of.name, runId: row.runId, subject: row.subject, title: row.title, questions };
  });
  const blocked = blockedTickets(project);
  const shortfalls = latestTrySummaries(root, runs).filter(
    ({ id, result }) => result?.outcome === 'below-threshold' && !decisionOn(root, id),
  );
  return {
    total: questions.length + blocked.length + shortfalls.length,
    questions,
    blocked: blocked.slice(0, MAX_BLOCKED),
    blockedTotal: blocked.length,
    shortfalls: shortfalls.flatMap(details),
    evals: runs
      .filter(({ start, result }) => start.workflow === 'eval' && result)
      .slice(0, MAX_EVALS)
      .flatMap(details),
  };
}

/** In every ticket project. One whose job asks a question is listed with the questions instead. */
function blockedTickets(project: Project) {
  return projectsBeside(openStore(project)).projects.flatMap((name) => {
    const store = openStore(project, { name });
    return liveTickets(store)
      .filter(({ fields }) => fields.blocked && needsPerson(fields))
      .flatMap((file) => {
        const { id, title, trouble } = cardOf(file);
        const job = readJobRecord(store.root, name, id);
        const failedRun = job?.state === 'FAILED' ? job.run_id : null;
        return job?.state === 'WAITING' ? [] : { project: name, id, title, trouble, failedRun };
      });
  });
}
