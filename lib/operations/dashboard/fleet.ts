import { existsSync } from 'node:fs';
import * as z from 'zod';
import { readText } from '../../base/files.ts';
import { listJobRecords } from '../../fleet/job/records.ts';
import { acceptIntegration } from '../../fleet/merge-queue/accept.ts';
import { integrationTip } from '../../fleet/merge-queue/integration.ts';
import { integrationReport } from '../../fleet/merge-queue/report.ts';
import { fleetFiles, homeOf, INTEGRATION_BRANCH, openRepository } from '../../fleet/repository.ts';
import { fleetRunIds, runningFleets } from '../../fleet/scheduler/control.ts';
import { reviewablePatch } from '../../repo/diff.ts';
import { git, revision } from '../../repo/git.ts';
import { readRun } from '../../runs/history.ts';
import { openStore } from '../../tickets/store.ts';
import { ticketProject } from '../ticket-project.ts';

import { projectsBeside, requireCurrent, uiOperation } from './define.ts';
import { budgetOf, rowOf } from './runs.ts';

export const fleet = uiOperation('fleet', {
  description: 'The fleets at work, or else the last one, and the jobs of every process.',
  input: z.object({}),
  async handler(_, { project }) {
    const { root, config } = project;
    const home = homeOf(project);
    const running = runningFleets(root);
    const lastId = fleetRunIds(root).at(-1);
    const shown = running.length || !lastId ? running : [readRun(root, lastId) ?? []].flat();
    return {
      ...projectsBeside(openStore(project)),
      /** A teammate's work may wait to be accepted where no fleet has ever run. */
      hasBranch: shown.length > 0 || (await revision(root, INTEGRATION_BRANCH)) !== undefined,
      enabled: config.fleet.enabled,
      concurrency: config.fleet.concurrency,
      budgetUsd: config.fleet.budgetUsd,
      shutdown: readText(fleetFiles(home).maintenance) ?? null,
      fleets: shown.map((state) => ({
        ...rowOf(root, state),
        budgetUsd: budgetOf(project, state),
        message: state.result?.message ?? null,
      })),
      jobs: listJobRecords(home).map((job) => ({ ...job, hasWorktree: existsSync(job.worktree) })),
    };
  },
});

export const landed = uiOperation('landed', {
  description: 'What the fleet has landed that your branch lacks, with its diff.',
  input: z.object({ project: ticketProject }),
  async handler({ project: name }, { project }) {
    const report = await integrationReport(project, name);
    if (!report.tip || report.files.length === 0) return { ...report, patch: '' };
    const { checkout } = await openRepository(project);
    const from = await git(checkout.top, ['merge-base', 'HEAD', report.tip]);
    return { ...report, patch: await reviewablePatch(checkout, { from, to: report.tip, ignoring: [] }) };
  },
});

export const accept = uiOperation('accept', {
  description: 'Merge what has landed into your branch, unless more has landed since you read it.',
  input: z.object({ tip: z.string().describe('the commit that was read') }),
  positional: ['tip'],
  terminalOnly: true,
  async handler({ tip }, { project, signal }) {
    const repository = await openRepository(project);
    requireCurrent(INTEGRATION_BRANCH, tip, (await integrationTip(repository)) ?? null);
    await acceptIntegration(repository, tip, signal);
    return { merged: tip };
  },
});
