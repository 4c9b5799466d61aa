import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { MAX_TEXT_BYTES, readText, withTempFolder } from '../base/files.ts';
import { type Command, runProgram } from '../base/processes.ts';
import { outputTail } from '../base/text.ts';
import { type Engine, EngineError, fullPrompt, type Turn, type Usage } from './engine.ts';
import { cannotStart, describeExit } from './programs.ts';
import { retryTimeIn } from './retry-time.ts';

const USAGE_POLL_MS = 1000;
/** EX_TEMPFAIL: the program asks to be tried again later. */
const EXIT_UNAVAILABLE = 75;
/** Shell scripts often quote their numbers. */
const amount = z
  .preprocess((value) => (typeof value === 'string' ? Number(value.replace('$', '')) : value), z.number().min(0))
  .catch(0);
const UsageFile = z
  .object({ costUsd: amount, cost_usd: amount, tokens: amount, total_tokens: amount })
  .transform((file) => ({ costUsd: file.costUsd || file.cost_usd, tokens: file.tokens || file.total_tokens }))
  .catch({ costUsd: 0, tokens: 0 });

/** Any program as an agent: the prompt on stdin, the reply on stdout. */
export function commandEngine(command: Command): Engine {
  return {
    catalog: async () => ({ agents: [], models: undefined }),
    close: async () => {},
    run: (turn) =>
      withTempFolder('turn', async (folder) => {
        const usageFile = join(folder, 'usage.json');
        const failed = new AbortController();
        const stopWatching = watchUsage(usageFile, turn, failed);
        const signal = AbortSignal.any([turn.signal, failed.signal]);
        return runTurn(command, { ...turn, signal }, usageFile).finally(stopWatching);
      }),
  };
}

async function runTurn(command: Command, turn: Turn, usageFile: string): Promise<string> {
  const sandbox = await turn.sandbox?.open({ agent: command, writable: [dirname(usageFile)] });
  const { exitCode, startError, stdout, stderr } = await runProgram(sandbox?.wrap(command) ?? command, {
    cwd: turn.directory,
    env: {
      LEMNOS_STEP: turn.step,
      LEMNOS_ACCESS: turn.access === 'write' ? 'write' : 'read',
      LEMNOS_TICKET: turn.ticket,
      LEMNOS_AGENT: turn.agent.name,
      LEMNOS_MODEL: turn.agent.model,
      LEMNOS_USAGE_FILE: usageFile,
    },
    input: fullPrompt(turn),
    maxOutputChars: MAX_TEXT_BYTES,
    signal: turn.signal,
    onOutput: (chunk) => turn.onActivity({ text: outputTail(chunk), waiting: false }),
  });
  turn.sandbox?.sawOutput(stderr);
  if (startError) throw cannotStart(command, startError);
  if (exitCode === EXIT_UNAVAILABLE)
    throw new EngineError(
      'outage',
      `${command[0]} is unavailable: ${outputTail(stderr)}`,
      retryTimeIn(outputTail(stderr), Date.now()),
    );
  if (exitCode !== 0)
    throw new EngineError(
      'failed',
      `${describeExit(command, exitCode)}: ${outputTail(stderr || stdout) || 'it printed nothing'}`,
    );
  return stdout;
}

/** Reports what the program writes to its usage file, for the last time when the returned function is called. */
function watchUsage(file: string, turn: Turn, failed: AbortController): () => void {
  const read = (): Usage => UsageFile.parse(parse(readText(file) ?? ''));
  let previous = read();
  const timer = setInterval(() => {
    try {
      const usage = read();
      // A figure just written may be the program's last act before it replies.
      turn.onUsage(usage, previous.costUsd + previous.tokens === 0);
      previous = usage;
    } catch (error) {
      failed.abort(error);
    }
  }, USAGE_POLL_MS);
  return () => {
    clearInterval(timer);
    turn.onUsage(read(), true);
  };
}
