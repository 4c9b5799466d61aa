import * as z from 'zod';
import { plural } from '../../base/text.ts';
import type { Mapping } from '../../tickets/mapping/map-to-tickets.ts';
import { defineOperation } from '../operation.ts';
import { titledTable } from './present.ts';

const toTickets = defineOperation({
  name: 'to_tickets',
  command: 'to-tickets',
  description: 'Turn a task, plan, feature or backlog into tickets, or update them.',
  input: z.object({
    file: z.string().min(1).describe("A document, or another tool's backlog"),
    full: z.boolean().optional().describe('Walk all ten stages'),
    force: z.boolean().optional().describe('Count a plan that fell short of the gate'),
    dry_run: z.boolean().optional().describe('Show the result, and write nothing'),
    project: z.string().optional().describe('The ticket project'),
  }),
  positional: ['file'],
  async handler({ file, project: name, dry_run: dryRun, ...options }, { project, directory, warn }) {
    const { openStore } = await import('../../tickets/store.ts');
    const { mapToTickets } = await import('../../tickets/mapping/map-to-tickets.ts');
    return mapToTickets(openStore(project, { name, warn }), file, {
      ...options,
      dryRun,
      root: project.root,
      directory,
    });
  },
  present: presentMapping,
});

function presentMapping({ format, file, project, dryRun, tickets, unresolved, warnings }: Mapping): string {
  const rows = tickets.map(({ id, change, stage, status, stale, depends_on, title }) => {
    const after = depends_on.length > 3 ? `${depends_on[0]} … ${depends_on.at(-1)}` : depends_on.join(', ');
    return [id, change, stage ?? 'epic', stale ? `${status} STALE` : status, after || '-', title];
  });
  return [
    `${file} (${format}): ${plural(tickets.length, 'ticket')} in project ${project}.`,
    titledTable(['ID', 'CHANGE', 'STAGE', 'STATUS', 'AFTER', 'TITLE'], rows),
    ...unresolved.map(({ id, dependency }) => `warning: ${id} has an unresolved dependency: ${dependency}`),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...(dryRun ? ['This was a dry run: nothing was written.'] : []),
  ].join('\n');
}

export const operations = [toTickets];
