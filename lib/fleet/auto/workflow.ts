import { Documents } from '../../documents/documents.ts';
import type { Run } from '../../runs/run.ts';
import { mapToTickets } from '../../tickets/mapping/map-to-tickets.ts';
import { decomposeWorkflow } from '../../workflows/decompose.ts';
import { featureWorkflow, RESEARCH_DECISION } from '../../workflows/feature.ts';
import type { Request } from '../../workflows/request.ts';
import { enter, type Workflow } from '../../workflows/workflow.ts';
import { fleetResult } from '../scheduler/result.ts';
import { refuseUncommittedWork } from '../scheduler/uncommitted-work.ts';
import { type FleetOptions, UNDER_FLEET_RULES, withFleet } from '../scheduler/workflow.ts';
import { approveTasks } from './approval.ts';
import { ProgressLog } from './progress-log.ts';
import { retryOrReplan } from './replan.ts';

export interface AutoInput extends FleetOptions {
  /** A goal in words, or else the file to work from. */
  from: Request | { file: string };
  full?: boolean;
  /** Pause for a person's approval before the tasks become tickets. */
  approve?: boolean;
}

/** /auto_run: feature, tasks, tickets and fleet, with one more try and then one replan for each task that fails. */
export const autoWorkflow: Workflow<AutoInput> = {
  name: 'auto',
  version: 1,
  ...UNDER_FLEET_RULES,
  run: (run, input) =>
    withFleet(run, input, async (scheduler, repository) => {
      const { root } = run.project;
      const { file, written } = await documentsFor(run, input);
      if (input.approve && !(await approveTasks(run, repository, file))) {
        const message = 'Declined, so no ticket was made. The documents stay, and resuming asks again.';
        return { outcome: 'stopped', cause: 'declined', message, files: written, next: ['resume', run.state.id] };
      }
      const map = () => mapToTickets(repository.store, file, { root, full: input.full });
      const mapping = await run.once('tickets', map);
      for (const { id, dependency } of mapping.unresolved)
        run.note(`${id} has an unresolved dependency: ${dependency}`);

      const scope = { ids: mapping.tickets.map(({ id }) => id) };
      await refuseUncommittedWork(repository, scope);
      const progressLog = new ProgressLog(repository, file, scope.ids);
      await progressLog.begin(RESEARCH_DECISION.all(run.state));
      scheduler.onJobEnd = () => progressLog.update();
      do await scheduler.work(scope);
      while (
        !scheduler.halt &&
        (await retryOrReplan(run, { repository, file, ids: scope.ids, progressLog, map }).catch((error) =>
          scheduler.end(error),
        ))
      );

      await progressLog.update();
      return { ...fleetResult(run, scheduler, repository, scope), files: [...written, ...progressLog.paths] };
    }),
};

/** Writes whatever is missing between the goal and a file that tickets can be made from. */
async function documentsFor(run: Run, { from, approve }: AutoInput): Promise<{ file: string; written: string[] }> {
  const created =
    'file' in from
      ? undefined
      : await enter(featureWorkflow, run.within('feature'), {
          ...from,
          researchOnlyIfNeeded: true,
          unattended: !approve,
        });
  const file = 'file' in from ? from.file : (created?.files?.[0] ?? '');
  const isFeature = new Documents(run.project.root).featureNames.some(({ path }) => path === file);
  const tasks = isFeature ? await enter(decomposeWorkflow, run.within('decompose'), { feature: file }) : undefined;
  return { file, written: [...(created?.files ?? []), ...(tasks?.files ?? [])] };
}
