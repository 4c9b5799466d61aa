import * as z from 'zod';

export const DelegationInput = z.object({
  action: z
    .enum(['run', 'session', 'status', 'agents', 'stop'])
    .default('run')
    .describe(
      'run: a new task. session: go on in one. status: poll run_id, or see what is there. stop: run_id, or all',
    ),
  prompt: z.string().max(100_000).optional(),
  directory: z.string().optional().describe('the project; give the same one when you poll'),
  agent: z.string().optional(),
  model: z.string().optional().describe('provider/model'),
  variant: z.string().optional().describe("the model's variant, such as high"),
  session_id: z.string().optional(),
  run_id: z.string().optional(),
  files: z.array(z.string()).default([]).describe('files for it to read first'),
  timeout: z
    .number()
    .default(600)
    .transform((seconds) => Math.min(3600, Math.max(1, seconds)))
    .describe('seconds for the whole task, at most 3600'),
  wait_seconds: z.number().min(0).max(3600).default(45).describe('after this, the status is "running": poll it'),
});
export type DelegationInput = z.output<typeof DelegationInput>;
