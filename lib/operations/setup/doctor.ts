import * as z from 'zod';
import { table } from '../../base/text.ts';
import { diagnose } from '../../setup/doctor.ts';
import { defineOperation } from '../operation.ts';

export const doctor = defineOperation({
  name: 'doctor',
  command: 'doctor',
  description: 'Check the set-up and the documents. It spends nothing.',
  input: z.object({}),
  terminalOnly: true,
  handler: (_, context) => diagnose(() => context.project),
  present: ({ findings }) => table(findings.map(({ level, area, message }) => [level, area, message])),
  exitCode: (report) => (report.ok ? 0 : 1),
});
