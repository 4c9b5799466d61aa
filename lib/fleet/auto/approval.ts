import { dollars, oneLine, plural } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { askApproval } from '../../runs/approval.ts';
import { formatUsage } from '../../runs/describe.ts';
import type { Run } from '../../runs/run.ts';
import { hasUnknownCost } from '../../runs/spend.ts';
import { readOutline } from '../../tickets/mapping/read-outline.ts';
import { describeEstimate, meanCost } from '../job/actuals.ts';
import type { FleetRepository } from '../repository.ts';

/** Shows the open tasks of `file` and what they may cost, and says whether a person lets the fleet start on them. */
export function approveTasks(run: Run, { store }: FleetRepository, file: string): Promise<boolean> {
  const tasks = readOutline(new Documents(run.project.root), file).items.filter(({ state }) => state !== 'done');
  const mean = meanCost(store.all({ archived: true }));
  const estimate = describeEstimate(mean ? mean.costUsd * tasks.length : null, mean?.samples ?? 0);
  const budget = run.state.budgetUsd ?? run.project.config.fleet.budgetUsd;
  const { usage } = run.state;
  const spent = hasUnknownCost(usage)
    ? `and the spend so far is: ${formatUsage(usage)}`
    : `of which ${dollars(usage.costUsd)} is spent`;
  const lines = [
    `${file} has ${plural(tasks.length, 'task')} to do:`,
    ...tasks.map(({ title, source }) => `- ${oneLine(title)} (${source})`),
    `${estimate} The budget is ${dollars(budget)}, ${spent}.`,
    'May the fleet start? You can edit the tasks before you answer.',
  ];
  return askApproval(run, lines.join('\n'));
}
