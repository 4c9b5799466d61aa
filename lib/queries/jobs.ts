import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { truncate } from '../base/text.ts';
import { isLive, type JobRecord, listJobRecords } from '../fleet/job/records.ts';
import { homeOf } from '../fleet/repository.ts';
import { readRun } from '../runs/history.ts';
import { toSpendFields } from '../runs/spend.ts';

const MAX_TEXT_CHARS = 4000;

interface JobQuery {
  ticket_id?: string;
  session_id?: string;
  project?: string;
}

export function jobDetails(project: Project, query: JobQuery) {
  const job = findJob(project, query);
  if (!job)
    return {
      ticket_id: query.ticket_id,
      state: 'unknown',
      hint: 'The fleet has not run this ticket. See fleet_jobs.',
    };
  const { turns, lastText } = turnsOf(project, job);
  return {
    ...job,
    busy: isLive(job),
    complete: job.state === 'MERGED',
    messages: turns.length,
    last_assistant_text: lastText,
  };
}

export function jobActivity(project: Project, query: JobQuery) {
  const job = findJob(project, query);
  if (!job) throw new UsageError('unknown-job', 'No job has that ticket or session. `lemnos fleet jobs` lists them.');
  const { turns, lastText } = turnsOf(project, job);
  const { ticket_id, state, activity = job.phase, tools = [], cost_usd, tokens, unpriced_tokens, unreported } = job;
  const named = (...names: string[]) => tools.filter((tool) => names.includes(tool.split(' ', 1)[0] ?? ''));
  const steps = turns.map((turn) => ({
    step: turn.label,
    agent: turn.agent,
    ...toSpendFields(turn),
    problem: turn.error ?? turn.problem,
  }));
  return {
    ticket_id,
    state,
    activity,
    tools,
    shells: named('shell', 'bash'),
    subagents: named('subagent', 'task'),
    ...{ cost_usd, tokens, unpriced_tokens, unreported },
    last_text: lastText,
    turns: steps,
  };
}

export function findJob(project: Project, query: JobQuery): JobRecord | undefined {
  const isNamed = (job: JobRecord) =>
    query.ticket_id
      ? job.ticket_id.toLowerCase() === query.ticket_id.toLowerCase()
      : query.session_id !== undefined && job.session_id === query.session_id;
  const [job, other] = listJobRecords(homeOf(project)).filter(
    (each) => isNamed(each) && each.project === (query.project ?? each.project),
  );
  if (job && other)
    throw new UsageError('ambiguous-job', `${job.project} and ${other.project} both have that job. Name the project.`);
  return job;
}

function turnsOf(project: Project, job: JobRecord) {
  const turns = readRun(homeOf(project), job.run_id)?.turns ?? [];
  return { turns, lastText: truncate(turns.findLast(({ reply }) => reply)?.reply ?? '', MAX_TEXT_CHARS) };
}
