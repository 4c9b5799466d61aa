import * as z from 'zod';
import { userConfigPath } from '../../base/config.ts';
import { UsageError } from '../../base/errors.ts';
import { deliver } from '../../base/notify.ts';
import { defineOperation } from '../operation.ts';

export const notify = defineOperation({
  name: 'notify_test',
  command: 'notify-test',
  description: 'Send a test notification to notify.command and notify.url, and show how that went.',
  input: z.object({}),
  terminalOnly: true,
  async handler(_, { project: { root, config } }) {
    const payload = { event: 'test', runId: 'test', message: 'This is a test notification from Lemnos.' };
    const deliveries = await deliver({ ...config.notify, cwd: root, payload });
    if (deliveries.length === 0)
      throw new UsageError('no-notify', `Nobody is notified. Set notify.command or notify.url in ${userConfigPath()}.`);
    return deliveries;
  },
  present: (deliveries) => deliveries.map(({ to, problem }) => `notify.${to}: ${problem ?? 'delivered'}`).join('\n'),
  exitCode: (deliveries) => (deliveries.some(({ problem }) => problem) ? 1 : 0),
});
