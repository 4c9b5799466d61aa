import { messageOf } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { readRun } from '../../runs/history.ts';
import { inputOf } from '../../workflows/workflow.ts';
import { autoWorkflow } from '../auto/workflow.ts';
import { loadCoordinator } from '../executors/temporal/index.ts';
import type { JobRecord } from '../job/records.ts';
import { fleetWorkflow } from './workflow.ts';

/** Ends those of `jobs` that workers still have, though their coordinator was killed. Returns the ids of their runs. */
export async function stopOrphans(
  project: Project,
  jobs: JobRecord[],
  warn: (text: string) => void,
): Promise<string[]> {
  const orphans = jobs.filter(({ state }) => state === 'INTERRUPTED');
  const stopped = [];
  for (const fleet of new Set(orphans.map(({ fleet_run_id }) => fleet_run_id))) {
    const run = readRun(project.root, fleet);
    const temporal = (inputOf(fleetWorkflow, run) ?? inputOf(autoWorkflow, run))?.temporal;
    if (!temporal) continue;
    const ids = orphans.flatMap(({ fleet_run_id, run_id }) => (fleet_run_id === fleet ? run_id : []));
    try {
      stopped.push(...(await (await loadCoordinator()).endJobsAt(project, temporal.address, ids)));
    } catch (error) {
      warn(`The workers of ${fleet} were not reached, and stop after fleet.temporal.waitMinutes. ${messageOf(error)}`);
    }
  }
  return stopped;
}
