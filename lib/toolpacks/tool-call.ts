import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { LemnosError, UsageError } from '../base/errors.ts';
import { type Command, type ProgramResult, type RunOptions, runProgram } from '../base/processes.ts';

/** Where a tool was called from, and how to stop it. */
export interface Caller {
  directory: string;
  signal: AbortSignal;
}

/** The absolute path of something that must be there. */
export function existing(kind: 'file' | 'folder', path: string, { directory }: Caller): string {
  const absolute = resolve(directory, path);
  const stats = statSync(absolute, { throwIfNoEntry: false });
  if (kind === 'file' ? stats?.isFile() : stats?.isDirectory()) return absolute;
  throw new UsageError(`no-${kind}`, `There is no ${kind} ${absolute}. Check the path.`);
}

/** Runs a program, and throws if it cannot be started. */
export async function runTool(
  command: Command,
  { directory, signal }: Caller,
  options: Partial<RunOptions> = {},
): Promise<ProgramResult> {
  const result = await runProgram(command, { cwd: directory, signal, ...options });
  if (result.startError) throw cannotStart(command[0], result.startError);
  return result;
}

export function cannotStart(program: string, errorCode: string): LemnosError {
  return errorCode === 'ENOENT'
    ? new LemnosError('missing-program', `${program} was not found. Install it, and put it on the PATH.`)
    : new LemnosError('cannot-start', `${program} could not be started (${errorCode}). Check that it is executable.`);
}
