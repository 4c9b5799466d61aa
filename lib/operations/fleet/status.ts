import * as z from 'zod';
import { type FormatCommand, listed, oneLine, table, truncate } from '../../base/text.ts';
import { type FleetStatus, fleetStatus } from '../../queries/fleet-status.ts';
import { formatUsage } from '../../runs/describe.ts';
import { defineOperation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';
import { presentQuestions } from '../workflow/status.ts';

export const status = defineOperation({
  name: 'fleet_status',
  command: 'fleet status',
  description: 'Show what the fleet is doing, and what waits for you.',
  input: z.object({ project: ticketProject }),
  handler: ({ project: name }, { project, warn }) => fleetStatus(project, { name, warn }),
  present: (output, _, formatCommand) => presentStatus(output, formatCommand),
});

function presentStatus(status: FleetStatus, formatCommand: FormatCommand): string {
  const { enabled, shutdown, fleets, running, ready, blocked, reasons, landed, permissions, questions } = status;
  const verb = (...words: string[]) => formatCommand(['fleet', ...words]);
  const row = (label: string, ids: string[], next: string) => (ids.length ? [[label, listed(ids), next]] : []);
  const headline =
    shutdown !== null
      ? `The fleet is shut down. Allow work again with ${verb('shutdown', '--undo')}`
      : enabled
        ? 'The fleet is on.'
        : `The fleet is off. Switch it on with ${verb('enable')}`;
  const runs = fleets.map(
    (run) => `${run.runId} (${run.status}, ${formatUsage(run)}): ${oneLine(run.message ?? run.phase)}`,
  );
  const rows = [
    ...row('Running', running, verb('jobs')),
    ...row('Ready', ready, running.length ? '' : verb('run')),
    ...row(
      'Asking permission',
      permissions.map(({ ticket_id }) => ticket_id),
      verb('permissions'),
    ),
    ...row(
      'Blocked',
      blocked.map(({ id }) => id),
      formatCommand(['ticket', 'clear-blocked', '<id>']),
    ),
    ...row('Landed, not accepted', landed, verb('accept')),
  ];
  return [
    [headline, ...runs].join('\n'),
    rows.length || questions.length ? table(rows) : 'No ticket is ready, running, blocked or waiting to be accepted.',
    blocked.map(({ id, blocker }) => `${id}: ${truncate(oneLine(blocker ?? 'blocked'), 200)}`).join('\n'),
    reasons.join('\n'),
    presentQuestions(questions, formatCommand),
  ]
    .filter(Boolean)
    .join('\n\n');
}
