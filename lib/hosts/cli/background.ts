// The process behind `startInBackground`. It has no terminal: its progress and result are in the run's journal.
import { once } from 'node:events';
import { adviceOf, codeOf, messageOf, UsageError } from '../../base/errors.ts';
import type { BackgroundReply, BackgroundRequest } from '../../operations/background.ts';
import { createContext } from '../../operations/context.ts';
import { callOperation } from '../../operations/table.ts';
import { interruptSignal } from './terminal.ts';

const [{ operation, input, directory, currentModel }] = (await once(process, 'message')) as [BackgroundRequest];

let replied = false;
function reply(message: BackgroundReply): void {
  // The callback keeps a starter that has gone from ending the run.
  if (!replied) process.send?.(message, () => {});
  replied = true;
}

try {
  const context = createContext({
    directory,
    currentModel,
    signal: interruptSignal(),
    onProgress: ({ runId }) => runId && reply({ runId }),
  });
  const output = await callOperation(operation, input, context);
  if (output instanceof Object && 'runId' in output) reply({ runId: String(output.runId) });
} catch (error) {
  const code = codeOf(error);
  reply({ error: { code, message: messageOf(error), ...adviceOf(error), usage: error instanceof UsageError } });
}
