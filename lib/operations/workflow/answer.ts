import * as z from 'zod';
import { answerJob } from '../../fleet/job/waiting.ts';
import { fleetTakingUp } from '../../fleet/scheduler/control.ts';
import { findWaiting } from '../../queries/waiting.ts';
import { recordAnswer } from '../../runs/questions.ts';
import { endsInFleetOutput, type FleetOutput } from '../fleet/running.ts';
import { defineOperation } from '../operation.ts';
import { resume } from './control.ts';
import { budget } from './running.ts';

export const answer = defineOperation({
  ...endsInFleetOutput,
  terminalOnly: true,
  name: 'orch_answer',
  command: 'answer',
  description: 'Answer the question that a run or a ticket waits on, and go on with the work.',
  input: z.object({
    text: z.string().trim().min(1).describe('your answer, or the number of an option'),
    run: z.string().optional().describe("a run's id, part of it, or a ticket; needed only when several wait"),
    budget,
  }),
  positional: ['text...'],
  async handler({ text, run, budget: budgetUsd }, context): Promise<FleetOutput> {
    const { project } = context;
    const waiting = findWaiting(project, run);
    if ('run' in waiting) {
      await recordAnswer(project.root, waiting.run, text);
      return resume.handler({ run: waiting.run.id, budget: budgetUsd }, context);
    }
    await answerJob(project, waiting.job, text);
    const runId = await fleetTakingUp(project, waiting.job);
    if (!runId) return resume.handler({ run: waiting.job.fleet_run_id, budget: budgetUsd }, context);
    context.onProgress({ runId, log: `${waiting.job.ticket_id} has its answer.` });
    return { runId, running: true, poll: 'fleet_jobs' };
  },
});
