import type { Project } from '../base/project.ts';
import { meanCost } from '../fleet/job/actuals.ts';
import { isUnfinished, listJobRecords } from '../fleet/job/records.ts';
import { reconciledTickets } from '../fleet/merge-queue/reconcile.ts';
import { forecast, reasonsNotTaken } from '../fleet/scheduler/selection.ts';
import type { FleetInput } from '../fleet/scheduler/workflow.ts';
import { openStore } from '../tickets/store.ts';

export type FleetForecast = Awaited<ReturnType<typeof forecastFleet>>;

/** The order in which a fleet would take the tickets, and what that may cost. */
export async function forecastFleet(
  project: Project,
  { project: name, concurrency, scope }: FleetInput,
  budgetUsd = project.config.fleet.budgetUsd,
) {
  const { fleet } = project.config;
  const store = openStore(project, { name });
  const tickets = await reconciledTickets(project, store);
  const unfinished = listJobRecords(store.root).filter((job) => job.project === store.name && isUnfinished(job));
  const waves = forecast(
    tickets,
    scope,
    new Set(unfinished.map(({ ticket_id }) => ticket_id)),
    concurrency ?? fleet.concurrency,
    fleet.maxJobs,
  );
  const order = waves.flatMap((wave, index) =>
    wave.map(({ id, title, stage }) => ({ wave: index + 1, id, title, stage })),
  );
  const mean = meanCost(tickets);
  return {
    dryRun: true,
    order,
    /** Why no ticket would start, if none would. */
    reasons: order.length ? [] : reasonsNotTaken(tickets, scope),
    estimateUsd: mean ? mean.costUsd * order.length : null,
    samples: mean?.samples ?? 0,
    budgetUsd,
  };
}
