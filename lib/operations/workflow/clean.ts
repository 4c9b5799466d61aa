import * as z from 'zod';
import { type FormatCommand, listed, plural, table } from '../../base/text.ts';
import { type Cleaned, clean as cleanProject } from '../../upkeep/clean.ts';
import { defineOperation } from '../operation.ts';

const REASONS: Record<keyof Cleaned['kept'], string> = {
  running: 'running',
  recent: 'recent',
  resumable: 'resumable',
  unlanded: 'with work that is not in your branch',
  record: 'read by other commands',
};

export const clean = defineOperation({
  name: 'workflow_clean',
  command: 'clean',
  description: 'Remove the old runs, refs and worktrees that nothing needs.',
  input: z.object({
    days: z.number().min(0).max(36_500).default(14).describe('keep the runs of this many days, which can be undone'),
    dry_run: z.boolean().default(false).describe('only show what would go'),
  }),
  terminalOnly: true,
  handler: ({ days, dry_run: dryRun }, { project, signal, warn }) =>
    cleanProject(project, { days, dryRun, signal, warn }),
  present: (cleaned, _, formatCommand) => presentCleaned(cleaned, formatCommand),
});

function presentCleaned(cleaned: Cleaned, formatCommand: FormatCommand): string {
  const { dryRun, runs, trimmed, refs, worktrees, branches, scratchCopies, bytes, kept, unlanded } = cleaned;
  const row = (label: string, items: string[]) =>
    items.length ? [['', label, String(items.length), listed(items, 2)]] : [];
  const rows = [
    ...row('Runs', runs),
    ...row('Prompts and check results of runs', trimmed),
    ...row('Refs', refs),
    ...row('Worktrees', worktrees),
    ...row('Branches', branches),
    ...row('Scratch copies', scratchCopies),
  ];
  const size = bytes ? `, with ${(bytes / 1e6).toFixed(bytes < 1e5 ? 3 : 1)} MB of runs` : '';
  const counts = Object.entries(kept) as [keyof typeof kept, number][];
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  return [
    rows.length
      ? `${dryRun ? 'Would remove' : 'Removed'} these${size}:\n${table(rows)}`
      : 'There is nothing to remove.',
    ...(total
      ? [`${plural(total, 'run')} kept: ${counts.map(([why, count]) => `${count} ${REASONS[why]}`).join(', ')}.`]
      : []),
    ...unlanded.map(
      ({ ticket, branch }) =>
        `${branch} stays, since its work has not landed. To delete it: ${formatCommand(['fleet', 'reset', ticket])}`,
    ),
  ].join('\n');
}
