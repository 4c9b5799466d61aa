import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { debugFlags } from '../base/debug-mode.ts';
import { type Advice, LemnosError, UsageError } from '../base/errors.ts';
import { builtFile } from '../base/package.ts';
import type { Context } from './operation.ts';

export interface BackgroundRequest {
  operation: string;
  input: unknown;
  directory: string;
  currentModel?: string;
}

export type BackgroundReply = { runId: string } | { error: { code: string; message: string; usage: boolean } & Advice };

/**
 * Starts an operation in a process that outlives this one, and returns the id of its run as soon as there is one.
 * What the operation refuses before that is thrown here.
 */
export async function startInBackground(
  operation: string,
  input: unknown,
  { directory, chat }: Context,
): Promise<string> {
  const currentModel = await chat?.currentModel();
  const child = spawn(process.execPath, [...debugFlags(), builtFile('background.js')], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    windowsHide: true,
  });
  child.send({ operation, input, directory, currentModel } satisfies BackgroundRequest);
  const [reply]: (BackgroundReply | undefined)[] = await Promise.race([
    once(child, 'message'),
    once(child, 'disconnect'),
  ]);
  if (child.connected) child.disconnect();
  child.unref();
  if (!reply)
    throw new LemnosError('not-started', 'The run ended before it began. Start it from a terminal to see why.');
  if ('runId' in reply) return reply.runId;
  const { code, message, shellAdvice, usage } = reply.error;
  throw new (usage ? UsageError : LemnosError)(code, message, { shellAdvice });
}
