import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { removeLeftovers } from '../../fleet/job/closed-tickets.ts';
import { finishedBundles } from '../../queries/archivable.ts';
import { findBundle, moveBundles } from '../../workflows/archive.ts';
import { defineOperation } from '../operation.ts';

export const archive = defineOperation({
  name: 'workflow_archive',
  command: 'archive',
  description: 'Move finished tasks and features, with their plans and tickets, into archive folders.',
  input: z.object({
    name: z.string().optional().describe('a task or feature; else all that are finished'),
    restore: z.boolean().default(false).describe('bring it back from the archive'),
    dry_run: z.boolean().default(false).describe('only show what would move'),
  }),
  positional: ['name'],
  terminalOnly: true,
  async handler({ name, restore, dry_run: dryRun }, { project, directory, signal, warn }) {
    if (!restore) {
      const move = await moveBundles(project, await finishedBundles(project, name, directory), {
        archived: true,
        dryRun,
      });
      if (move.tickets.length && !dryRun) await removeLeftovers(project, { signal, warn });
      return move;
    }
    if (!name) throw new UsageError('bad-arguments', 'Name the task or feature to restore.');
    const bundle = findBundle(new Documents(project.root).archive, name, directory);
    return moveBundles(project, [bundle], { archived: false, dryRun });
  },
  present({ archived, dryRun, documents, files, tickets }, _, formatCommand) {
    if (documents.length === 0) return 'No standalone task and no feature is finished, so nothing was archived.';
    const verb = dryRun ? `Would ${archived ? 'archive' : 'restore'}` : archived ? 'Archived' : 'Restored';
    return [
      `${verb} ${plural(files.length, 'file')} and ${plural(tickets.length, 'ticket')}:`,
      ...[...files, ...tickets].map((line) => `  ${line}`),
      ...(archived && !dryRun ? [`To bring one back: ${formatCommand(['archive', '<id>', '--restore'])}`] : []),
    ].join('\n');
  },
});
