import * as z from 'zod';
import { table, truncate } from '../../base/text.ts';
import { answerPermission, pendingPermissions } from '../../fleet/job/permissions.ts';
import { isLive, type JobRecord, listJobRecords } from '../../fleet/job/records.ts';
import { homeOf } from '../../fleet/repository.ts';
import { jobActivity, jobDetails } from '../../queries/jobs.ts';
import { formatQuestion, formatUsage } from '../../runs/describe.ts';
import { fromSpendFields, type SpendFields } from '../../runs/spend.ts';
import { defineOperation, type Operation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';
import { presentFields } from './present-fields.ts';

const jobs = defineOperation({
  name: 'fleet_jobs',
  command: 'fleet jobs',
  description: "Each ticket's latest job, whichever process runs it.",
  input: z.object({}),
  handler: (_, { project }) => listJobRecords(homeOf(project)),
  present(records, _, formatCommand) {
    const rows = [['ID', 'STATE', 'STAGE', 'WORKER', 'COST', 'NOW'], ...records.map(jobRow)];
    const shown = records.some(({ worker }) => worker) ? rows : rows.map((row) => row.toSpliced(3, 1));
    const asked = records.flatMap(({ ticket_id: ticket, questions = [] }) =>
      questions.map(
        (question) =>
          `${formatQuestion({ ...question, ticket })}\nAnswer with ${formatCommand(['answer', '<text>', '--run', ticket])}`,
      ),
    );
    return records.length ? [table(shown), ...asked].join('\n\n') : 'There are no jobs.';
  },
});

const details = defineOperation({
  name: 'fleet_job_details',
  command: 'fleet job-details',
  description: 'One job, with its latest reply.',
  input: z.object({ ticket_id: z.string(), project: ticketProject }),
  positional: ['ticket_id'],
  handler: (query, { project }) => jobDetails(project, query),
  present: (job) => presentFields('cost_usd' in job ? withCostInWords(job) : job),
});

const activity = defineOperation({
  name: 'fleet_job_activity',
  command: 'fleet job-activity',
  description: "What a job's agent is doing, and each turn so far.",
  input: z.object({ ticket_id: z.string().optional(), session_id: z.string().optional(), project: ticketProject }),
  positional: ['ticket_id'],
  handler: (query, { project }) => jobActivity(project, query),
  present: ({ turns, shells: _, subagents: __, ...fields }) =>
    [
      presentFields(withCostInWords(fields)),
      table(turns.map((turn) => [turn.step, turn.agent, formatUsage(fromSpendFields(turn)), turn.problem ?? ''])),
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

function withCostInWords(fields: SpendFields): object {
  const { cost_usd, unpriced_tokens, unreported, ...others } = fields;
  return { ...others, cost: formatUsage(fromSpendFields(fields)) };
}

function jobRow(job: JobRecord): string[] {
  const now = isLive(job) ? [job.phase, job.activity].filter(Boolean).join(': ') : (job.detail ?? job.title);
  return [
    job.ticket_id,
    job.state,
    job.stage ?? '-',
    job.worker ?? '-',
    formatUsage(fromSpendFields(job)),
    truncate(now, 70),
  ];
}

export const watching: Operation[] = [jobs, details, activity, permissions, answer];
