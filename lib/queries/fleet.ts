import { existsSync } from 'node:fs';
import { readText } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import { listJobRecords } from '../fleet/job/records.ts';
import { integrationReport, rangesOf } from '../fleet/merge-queue/report.ts';
import { fleetFiles, homeOf, INTEGRATION_BRANCH, openRepository } from '../fleet/repository.ts';
import { fleetRunIds, runningFleets } from '../fleet/scheduler/control.ts';
import { isFleetEnabled } from '../fleet/switch.ts';
import { MAX_PATCH_CHARS, reviewablePatch } from '../repo/diff.ts';
import { revision } from '../repo/git.ts';
import { readRun } from '../runs/history.ts';
import { openStore } from '../tickets/store.ts';
import { projectsBeside } from './live-tickets.ts';
import { budgetOf, rowOf, withTicketState } from './runs.ts';

export async function fleetOverview(project: Project) {
  const { root, config } = project;
  const home = homeOf(project);
  const running = runningFleets(root);
  const lastId = fleetRunIds(root).at(-1);
  const shown = running.length || !lastId ? running : [readRun(root, lastId) ?? []].flat();
  return {
    ...projectsBeside(openStore(project)),
    /** A teammate's work may wait to be accepted where no fleet has ever run. */
    hasBranch: shown.length > 0 || (await revision(root, INTEGRATION_BRANCH)) !== undefined,
    enabled: isFleetEnabled(project),
    concurrency: config.fleet.concurrency,
    budgetUsd: config.fleet.budgetUsd,
    shutdown: readText(fleetFiles(home).maintenance) ?? null,
    fleets: shown.map((state) => ({
      ...rowOf(root, state),
      budgetUsd: budgetOf(project, state),
      message: state.result?.message ?? null,
      issues: state.result?.issues ?? [],
    })),
    jobs: listJobRecords(home).map((job) => ({
      ...withTicketState(project, job),
      hasWorktree: existsSync(job.worktree),
    })),
  };
}

export async function landedWork(project: Project, name: string | undefined) {
  const report = await integrationReport(project, name);
  if (!report.tip || report.files.length === 0) return { ...report, patch: '' };
  const { checkout } = await openRepository(project);
  const ranges = await rangesOf(checkout, report);
  let patch = '';
  for (const range of ranges) patch += await reviewablePatch(checkout, range, MAX_PATCH_CHARS / ranges.length);
  return { ...report, patch };
}

export async function landedPatch(project: Project, commit: string) {
  const { checkout } = await openRepository(project);
  return { patch: await reviewablePatch(checkout, { from: `${commit}^`, to: commit, ignoring: [] }) };
}
