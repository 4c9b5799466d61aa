import * as z from 'zod';
import { findWaiting } from '../../queries/waiting.ts';
import { recordAnswer } from '../../runs/questions.ts';
import { endsInFleetOutput } from '../fleet/running.ts';
import { defineOperation } from '../operation.ts';
import { resume } from './control.ts';
import { budget } from './running.ts';

export const answer = defineOperation({
  ...endsInFleetOutput,
  terminalOnly: true,
  name: 'orch_answer',
  command: 'answer',
  description: 'Answer the question that a run waits on, and go on with the run.',
  input: z.object({
    text: z.string().trim().min(1).describe('your answer, or the number of an option'),
    run: z.string().optional().describe('its id, or part of it; needed only when several wait'),
    budget,
  }),
  positional: ['text...'],
  async handler({ text, run, budget: budgetUsd }, context) {
    const { root } = context.project;
    const state = findWaiting(root, run);
    await recordAnswer(root, state, text);
    return resume.handler({ run: state.id, budget: budgetUsd }, context);
  },
});
