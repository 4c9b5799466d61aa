import * as z from 'zod';
import { listed, plural, table, truncate } from '../../base/text.ts';
import { acceptIntegration } from '../../fleet/merge-queue/accept.ts';
import { dropTicket } from '../../fleet/merge-queue/drop.ts';
import { assuranceOf, type IntegrationReport, integrationReport } from '../../fleet/merge-queue/report.ts';
import { openFleetRepository } from '../../fleet/repository.ts';
import { resetTicket } from '../../fleet/scheduler/control.ts';
import { shutDown, stopFleets, stopJobs, undoShutdown } from '../../fleet/scheduler/stopping.ts';
import { findJob } from '../../queries/jobs.ts';
import { DEPENDENCY_FILE } from '../../repo/detect-setup.ts';
import { asPlainText, formatScore, formatUsage } from '../../runs/describe.ts';
import { tickAccepted } from '../../tickets/mapping/tick-backlogs.ts';
import { openStore, type TicketStore } from '../../tickets/store.ts';
import { recoverStore, storeStatus, syncStore } from '../../tickets/store-sync.ts';
import { defineOperation, type Operation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';
import { endsInStops } from '../workflow/running.ts';
import { presentFields } from './present-fields.ts';
import { checkFlags, withWorkers } from './temporal.ts';

const accept = defineOperation({
  name: 'fleet_accept',
  command: 'fleet accept',
  description: 'Show what has landed, and merge it into your branch.',
  input: z.object({ project: ticketProject, dry_run: z.boolean().optional().describe('only show it'), ...checkFlags }),
  // Only the user may move their own branch.
  terminalOnly: true,
  async handler({ project: name, dry_run, ...flags }, { project, signal }) {
    const report = await integrationReport(project, name);
    const { tip, tickets, files } = report;
    const merged = !dry_run && tip !== null && tickets.length + files.length > 0;
    if (merged) {
      const repository = await openFleetRepository(project, { name });
      await withWorkers(repository, flags, (workers) => acceptIntegration(repository, tip, signal, workers));
    }
    if (!dry_run && tip !== null) report.notes.push(...(await tickAccepted(project, tickets, name)));
    return { merged, ...report };
  },
  present: presentAcceptance,
});

const drop = defineOperation({
  name: 'fleet_drop',
  command: 'fleet drop',
  description: 'Take one landed ticket off the integration branch, and block it.',
  input: z.object({ ticket_id: z.string(), project: ticketProject, ...checkFlags }),
  positional: ['ticket_id'],
  async handler({ ticket_id, project: name, ...flags }, { project, signal, warn }) {
    const repository = await openFleetRepository(project, { name, warn });
    return withWorkers(repository, flags, (workers) => dropTicket(repository, ticket_id, signal, workers));
  },
  present: ({ id, commit, branch, rebuilt }, _, formatCommand) =>
    [
      `Dropped ${id}.${rebuilt.length ? ` Rebuilt ${listed(rebuilt)} without it.` : ''} The ticket is blocked until you decide.`,
      table([
        ['Its commit', `${commit.slice(0, 12)}, kept on ${branch}`],
        ['Have it back', formatCommand(['accept', id])],
        ['Start again', formatCommand(['fleet', 'reset', id])],
      ]),
    ].join('\n\n'),
});

const stop = defineOperation({
  name: 'fleet_stop',
  command: 'fleet stop',
  description: 'Stop one job, or every fleet. The next start goes on from there.',
  input: z.object({ ticket_id: z.string().optional(), project: ticketProject }),
  positional: ['ticket_id'],
  handler: (query, { project, warn }) =>
    query.ticket_id ? stopJobs(project, [findJob(project, query) ?? []].flat(), warn) : stopFleets(project, warn),
  ...endsInStops,
});

const reset = defineOperation({
  name: 'fleet_reset',
  command: 'fleet reset',
  description: "Delete a ticket's branch and worktree, then release and unblock it.",
  input: z.object({ ticket_id: z.string(), project: ticketProject }),
  positional: ['ticket_id'],
  async handler({ ticket_id, project: name }, { project, warn }) {
    const { id, discarded } = await resetTicket(await openFleetRepository(project, { name, warn }), ticket_id);
    return `${id} is free to start again.${discarded ? ` Its deleted branch was at ${discarded.slice(0, 12)}.` : ''}`;
  },
  present: (text) => text,
});

const shutdown = defineOperation({
  name: 'fleet_shutdown',
  command: 'fleet shutdown',
  description: 'Stop every fleet, save and pause its work, and refuse more until undone.',
  input: z.object({
    project: ticketProject.describe('ignored: every project is shut down'),
    reason: z.string().default('shutdown'),
    undo: z.boolean().optional().describe('allow work again, and hand the paused tickets back'),
  }),
  handler: ({ reason, undo }, { project, warn }): Promise<object> =>
    undo ? undoShutdown(project) : shutDown(project, reason, warn),
  present: presentFields,
});

function storeOperation(
  verb: string,
  description: string,
  act: (store: TicketStore, message: string) => Promise<string>,
): Operation {
  const message = z.string().min(1).optional().describe('for the commit');
  return defineOperation({
    name: `fleet_${verb}_store`,
    command: `fleet ${verb}-store`,
    description,
    input: z.object(verb === 'sync' ? { message } : {}) as z.ZodObject<{ message: typeof message }>,
    handler: ({ message = 'chore: update tickets' }, { project, warn }) => act(openStore(project, { warn }), message),
    present: (text) => text,
  });
}

function presentAcceptance({
  merged,
  branch,
  target,
  tickets,
  files,
  insertions,
  deletions,
  isStale,
  commits,
  notes,
  ...usage
}: IntegrationReport & { merged: boolean }): string {
  if (tickets.length + files.length === 0)
    return [
      `${branch} holds nothing ${notes.length ? 'more for your branch' : 'that your branch lacks'}.`,
      ...notes,
    ].join('\n');
  const read = isStale
    ? `git show ${commits.map((commit) => commit.slice(0, 8)).join(' ')}`
    : `git diff HEAD...${branch}`;
  const manifests = merged ? files.filter((file) => DEPENDENCY_FILE.test(file)) : [];
  const rows = tickets.map((ticket) => [
    ticket.commit.slice(0, 8),
    truncate(ticket.subject, 60),
    ticket.score === null ? '-' : formatScore(ticket.score),
    assuranceOf(ticket),
    formatUsage(ticket),
    ticket.evidence ?? '-',
  ]);
  return [
    table([['COMMIT', 'CHANGE', 'SCORE', 'CHECKS', 'COST', 'EVIDENCE'], ...rows]),
    ...tickets.flatMap(({ id, report }) => (report ? `${id}\n${asPlainText(report)}` : [])),
    `${plural(files.length, 'file')}, +${insertions} -${deletions}, for ${formatUsage(usage)}.`,
    ...notes,
    ...(manifests.length ? [`${listed(manifests)} changed, so install your packages again.`] : []),
    merged
      ? `Merged into your ${target ? `branch ${target}` : 'detached HEAD, which is on no branch'}. Nothing was pushed.`
      : `Not merged. To read it first: ${read}`,
  ].join('\n\n');
}

export const upkeep: Operation[] = [
  accept,
  drop,
  stop,
  reset,
  shutdown,
  storeOperation('sync', 'Commit the tickets on your branch, pull with a rebase, and push.', syncStore),
  storeOperation('status', 'Show how the tickets stand in git.', storeStatus),
  storeOperation('recover', 'Undo a rebase that a sync left in conflict.', recoverStore),
];
