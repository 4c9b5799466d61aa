import { plural } from '../../base/text.ts';
import { withFinalSpend } from '../../runs/budget.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import { resultOfError } from '../../runs/finish.ts';
import type { Run } from '../../runs/run.ts';
import { stoppedOnRequest } from '../../runs/stop.ts';
import { isDone } from '../../tickets/ticket.ts';
import { isHold, waitingJobs } from '../job/waiting.ts';
import { type FleetRepository, INTEGRATION_BRANCH } from '../repository.ts';
import type { Scheduler } from './scheduler.ts';
import { inScope, issuesNotTaken, type Scope } from './selection.ts';

/** What the fleet did, and what is left and why. */
export function fleetResult(
  run: Run,
  scheduler: Scheduler,
  { store, project }: FleetRepository,
  scope: Scope,
): WorkflowResult {
  // A failure no longer stands once its ticket has been closed, as one that was split is.
  const jobs = scheduler.jobs.filter(({ outcome, ticket }) => outcome === 'passed' || !isDone(store.find(ticket)));
  const landed = jobs.filter(({ outcome }) => outcome === 'passed');
  const failed = jobs.filter(({ outcome }) => outcome === 'failed' || outcome === 'below-threshold');
  const scores = landed.flatMap(({ score }) => score ?? []);
  const waiting = waitingJobs(project).filter(
    (job) =>
      job.project === store.name && (job.fleet_run_id === run.state.id || inScope(store.get(job.ticket_id), scope)),
  );
  const questions = waiting.flatMap(({ ticket_id: ticket, questions = [] }) =>
    questions.map((question) => ({ ...question, ticket })),
  );
  const tally = [
    `${plural(landed.length, 'ticket')} landed on ${INTEGRATION_BRANCH}`,
    failed.length && `${failed.length} blocked`,
    waiting.length && `${waiting.length} waiting for your answer`,
  ]
    .filter(Boolean)
    .join(', ');
  const facts = {
    jobs,
    questions: questions.length ? questions : undefined,
    score: scores.length ? Math.min(...scores) : null,
    verified: landed.length > 0 && landed.every(({ verified }) => verified),
  };
  const stop =
    scheduler.halt ??
    (jobs.some(({ outcome, cause }) => outcome === 'stopped' && !isHold(cause)) ? stoppedOnRequest() : undefined);
  if (stop) {
    const ending = resultOfError(withFinalSpend(run.context.budget, stop), run.context.journal.state.id);
    return { ...ending, ...facts, message: `${ending.message} ${tally}.` };
  }

  const explained = [...jobs.map(({ ticket }) => ticket), ...waiting.map(({ ticket_id }) => ticket_id)];
  const issues = issuesNotTaken(store.all({ archived: true }), scope, explained);
  if (waiting[0]) {
    const next = ['answer', '<text>', '--run', waiting[0].ticket_id];
    return { ...facts, outcome: 'stopped', cause: 'question', issues, message: `${tally}.`, next };
  }
  const outcome = failed.find((job) => job.outcome === 'failed')?.outcome ?? failed[0]?.outcome ?? 'passed';
  return {
    ...facts,
    outcome,
    issues,
    message: jobs.length ? `${tally}.` : `No ticket is ready${issues.length ? '' : ', because none is open'}.`,
    next: landed.length ? ['fleet', 'accept'] : undefined,
  };
}
