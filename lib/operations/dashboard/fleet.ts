import * as z from 'zod';
import { requireCurrent } from '../../base/revision.ts';
import { acceptIntegration } from '../../fleet/merge-queue/accept.ts';
import { integrationTip } from '../../fleet/merge-queue/integration.ts';
import { integrationReport } from '../../fleet/merge-queue/report.ts';
import { INTEGRATION_BRANCH, openFleetRepository } from '../../fleet/repository.ts';
import { fleetOverview, landedPatch, landedWork } from '../../queries/fleet.ts';
import { tickAccepted } from '../../tickets/mapping/tick-backlogs.ts';
import { withWorkers } from '../fleet/temporal.ts';
import { ticketProject } from '../ticket-project.ts';
import { uiOperation } from './define.ts';

export const fleet = uiOperation('fleet', {
  description: 'The fleets at work, or else the last one, and the jobs of every process.',
  input: z.object({}),
  handler: (_, { project }) => fleetOverview(project),
});

export const landed = uiOperation('landed', {
  description: 'What the fleet has landed that your branch lacks, with its diff.',
  input: z.object({ project: ticketProject }),
  handler: ({ project: name }, { project }) => landedWork(project, name),
});

export const landedDiff = uiOperation('landed_diff', {
  description: 'What one landed ticket changed, as a unified diff.',
  input: z.object({ commit: z.string().regex(/^[0-9a-f]{7,64}$/) }),
  positional: ['commit'],
  handler: ({ commit }, { project }) => landedPatch(project, commit),
});

export const accept = uiOperation('accept', {
  description: 'Merge what has landed into your branch, unless more has landed since you read it.',
  input: z.object({ tip: z.string().describe('the commit that was read') }),
  positional: ['tip'],
  terminalOnly: true,
  async handler({ tip }, { project, signal }) {
    const repository = await openFleetRepository(project);
    requireCurrent(INTEGRATION_BRANCH, tip, (await integrationTip(repository)) ?? null);
    const { tickets } = await integrationReport(project);
    await withWorkers(repository, {}, (workers) => acceptIntegration(repository, tip, signal, workers));
    return { merged: tip, notes: await tickAccepted(project, tickets) };
  },
});
