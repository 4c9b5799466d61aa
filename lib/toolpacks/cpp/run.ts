import type { Command, RunOptions } from '../../base/processes.ts';
import { type Diagnostic, mostImportant, watchForDiagnostics } from '../../repo/diagnostics.ts';
import { type Caller, runTool } from '../tool-call.ts';

export interface ToolResult {
  /** The exit code, or null when the program was ended by a signal, as after a crash or a timeout. */
  exitCode: number | null;
  timedOut: boolean;
  durationMs: number;
  /** The start and the end of the program's output. */
  output: string;
  diagnostics: Diagnostic[];
  /** The number of diagnostics, including those that are not listed. */
  diagnosticCount: number;
}

export interface Limits {
  timeout_s: number;
}

export async function runAndDiagnose(
  command: Command,
  caller: Caller,
  { timeout_s }: Limits,
  options: Pick<Partial<RunOptions>, 'cwd' | 'env'> = {},
): Promise<ToolResult> {
  const { onOutput, found } = watchForDiagnostics(caller.directory);
  const { exitCode, timedOut, durationMs, output } = await runTool(command, caller, {
    ...options,
    timeoutMs: timeout_s * 1000,
    onOutput,
  });
  const all = found();
  return {
    exitCode: exitCode ?? null,
    timedOut,
    durationMs,
    output,
    diagnostics: mostImportant(all),
    diagnosticCount: all.length,
  };
}
