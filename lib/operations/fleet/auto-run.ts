import * as z from 'zod';
import { fileNamedBy } from '../../fleet/auto/goal.ts';
import { type AutoInput, autoWorkflow } from '../../fleet/auto/workflow.ts';
import { rolesOf } from '../../workflows/commands.ts';
import { makeRequest, subjectOf } from '../../workflows/request.ts';
import { defineOperation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';
import { budget } from '../workflow/running.ts';
import { allowUnverified, endsInFleetOutput, runFleet } from './running.ts';
import { temporalFlags, temporalOptions } from './temporal.ts';

const autoRun = defineOperation({
  ...endsInFleetOutput,
  name: 'auto_run',
  command: 'auto',
  description: 'Take a goal, a feature or a backlog to a reviewed, checked branch.',
  input: z.object({
    goal: z.string().optional().describe('what you want, or the file to work from'),
    project: ticketProject,
    concurrency: z.int().min(1).optional().describe('jobs at once'),
    budget,
    full: z.boolean().optional().describe('walk all ten stages'),
    approve: z.boolean().optional().describe('pause after the split, and show the tasks and the estimate'),
    allow_unverified: allowUnverified,
    ...temporalFlags,
    conversation: z.string().optional().describe('what was said before, for context'),
  }),
  positional: ['goal...'],
  terminalOnly: true,
  async handler(values, context) {
    const { root } = context.project;
    const { goal = '', project, concurrency, full, approve } = values;
    const conversation = values.conversation ?? (await context.chat?.conversation());
    const file = await fileNamedBy(goal.trim(), project, context);
    const from = file ? { file } : makeRequest(goal, conversation);
    const input: AutoInput = {
      from,
      project,
      concurrency,
      full,
      approve,
      allowUnverified: values.allow_unverified,
      temporal: temporalOptions(context.project, values),
    };
    const roles = { ...rolesOf(root, 'fleet'), ...rolesOf(root, 'auto_run') };
    const start = {
      workflow: autoWorkflow.name,
      subject: 'file' in from ? from.file : subjectOf(from),
      input,
      roles,
      budgetUsd: values.budget,
    };
    // Typing the command is the consent, so `fleet enable` is not needed.
    return runFleet(
      { workflow: autoWorkflow, start, again: { operation: 'auto_run', input: { ...values, conversation } } },
      context,
    );
  },
});

export const operations = [autoRun];
