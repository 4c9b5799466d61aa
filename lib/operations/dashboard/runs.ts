import * as z from 'zod';
import { latestRuns, runDetails, runPatch, turnText } from '../../queries/runs.ts';
import { uiOperation } from './define.ts';

const oneRun = z.object({ run: z.string().min(1).describe('its id') });

export const runs = uiOperation('runs', {
  description: 'The latest runs: those that are going, then the newest.',
  input: z.object({ limit: z.int().min(1).default(50) }),
  handler: ({ limit }, { project }) => latestRuns(project, limit),
});

export const run = uiOperation('run', {
  description: 'One run: its turns, checks, rounds and result.',
  input: oneRun,
  positional: ['run'],
  handler: ({ run }, { project }) => runDetails(project, run),
});

export const turn = uiOperation('turn', {
  description: "One turn's prompt and reply.",
  input: oneRun.extend({ turn: z.int().min(1) }),
  positional: ['run', 'turn'],
  handler: ({ run, turn }, { project }) => turnText(project, run, turn),
});

export const runDiff = uiOperation('run_diff', {
  description: 'What a run changed, as a unified diff.',
  input: oneRun,
  positional: ['run'],
  handler: ({ run }, { project }) => runPatch(project, run),
});
