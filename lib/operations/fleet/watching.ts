import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { table, truncate } from '../../base/text.ts';
import { answerPermission, pendingPermissions } from '../../fleet/job/permissions.ts';
import { isLive, type JobRecord, listJobRecords } from '../../fleet/job/records.ts';
import { homeOf } from '../../fleet/repository.ts';
import { formatUsage } from '../../runs/describe.ts';
import { readRun } from '../../runs/history.ts';
import { defineOperation, type Operation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';
import { presentFields } from './present-fields.ts';

const MAX_TEXT_CHARS = 4000;

const jobs = defineOperation({
  name: 'fleet_jobs',
  command: 'fleet jobs',
  description: "Each ticket's latest job, whichever process runs it.",
  input: z.object({}),
  handler: (_, { project }) => listJobRecords(homeOf(project)),
  present(records) {
    const rows = [['ID', 'STATE', 'STAGE', 'WORKER', 'COST', 'NOW'], ...records.map(jobRow)];
    const shown = records.some(({ worker }) => worker) ? rows : rows.map((row) => row.toSpliced(3, 1));
    return records.length ? table(shown) : 'There are no jobs.';
  },
});

const details = defineOperation({
  name: 'fleet_job_details',
  command: 'fleet job-details',
  description: 'One job, with its latest reply.',
  input: z.object({ ticket_id: z.string(), project: ticketProject }),
  positional: ['ticket_id'],
  handler(query, { project }) {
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
  },
  present: presentFields,
});

const activity = defineOperation({
  name: 'fleet_job_activity',
  command: 'fleet job-activity',
  description: "What a job's agent is doing, and each turn so far.",
  input: z.object({ ticket_id: z.string().optional(), session_id: z.string().optional(), project: ticketProject }),
  positional: ['ticket_id'],
  handler(query, { project }) {
    const job = findJob(project, query);
    if (!job) throw new UsageError('unknown-job', 'No job has that ticket or session. `lemnos fleet jobs` lists them.');
    const { turns, lastText } = turnsOf(project, job);
    const { ticket_id, state, activity = job.phase, tools = [], cost_usd, tokens } = job;
    const named = (...names: string[]) => tools.filter((tool) => names.includes(tool.split(' ', 1)[0] ?? ''));
    const steps = turns.map(({ label, agent, costUsd, error, problem }) => ({
      step: label,
      agent,
      cost_usd: costUsd,
      problem: error ?? problem,
    }));
    return {
      ticket_id,
      state,
      activity,
      tools,
      shells: named('shell', 'bash'),
      subagents: named('subagent', 'task'),
      cost_usd,
      tokens,
      last_text: lastText,
      turns: steps,
    };
  },
  present: ({ turns, shells: _, subagents: __, ...fields }) =>
    [
      presentFields(fields),
      table(
        turns.map(({ step, agent, cost_usd, problem = '' }) => [
          step,
          agent,
          formatUsage({ costUsd: cost_usd, tokens: 0 }),
          problem,
        ]),
      ),
    ].join('\n\n'),
});

const permissions = defineOperation({
  name: 'fleet_permissions',
  command: 'fleet permissions',
  description: 'The permission requests that wait for an answer.',
  input: z.object({}),
  handler: (_, { project }) => pendingPermissions(homeOf(project)),
  present: (pending, _, formatCommand) =>
    pending.length
      ? `${table(pending.map(({ permission_id, ticket_id, worker, title }) => [permission_id, worker ? `${ticket_id} on ${worker}` : ticket_id, title]))}\n\nAnswer with ${formatCommand(['fleet', 'permissions-answer'])} <id> once|always|reject`
      : 'No request is waiting.',
});

const answer = defineOperation({
  name: 'fleet_permissions_answer',
  command: 'fleet permissions-answer',
  description: 'Answer a permission request.',
  input: z.object({
    permission_id: z.string(),
    response: z.enum(['once', 'always', 'reject']),
    remember: z.boolean().optional().describe('makes "once" mean "always"'),
  }),
  positional: ['permission_id', 'response'],
  async handler({ permission_id, response, remember }, { project }) {
    const given = remember && response === 'once' ? 'always' : response;
    await answerPermission(homeOf(project), permission_id, given);
    return `Answered ${permission_id}: ${given}.`;
  },
  present: (text) => text,
});

export function findJob(
  project: Project,
  query: { ticket_id?: string; session_id?: string; project?: string },
): JobRecord | undefined {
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

function jobRow(job: JobRecord): string[] {
  const now = isLive(job) ? [job.phase, job.activity].filter(Boolean).join(': ') : (job.detail ?? job.title);
  return [
    job.ticket_id,
    job.state,
    job.stage ?? '-',
    job.worker ?? '-',
    formatUsage({ costUsd: job.cost_usd, tokens: job.tokens }),
    truncate(now, 70),
  ];
}

export const watching: Operation[] = [jobs, details, activity, permissions, answer];
