import * as z from 'zod';
import { table } from '../../base/text.ts';
import { diagnose } from '../../setup/doctor.ts';
import { defineOperation } from '../operation.ts';

export const doctor = defineOperation({
  name: 'doctor',
  command: 'doctor',
  description: 'Check the set-up and the documents. It spends nothing without --live.',
  input: z.object({
    live: z.boolean().default(false).describe('also pay for one tiny turn on each configured model'),
  }),
  terminalOnly: true,
  handler: ({ live }, context) =>
    diagnose(
      () => context.project,
      live ? { signal: context.signal, say: (log) => context.onProgress({ log }) } : undefined,
    ),
  present: ({ findings }) => table(findings.map(({ level, area, message }) => [level, area, message])),
  exitCode: (report) => (report.ok ? 0 : 1),
});
