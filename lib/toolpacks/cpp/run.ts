import type { RunOptions } from '../../base/processes.ts';
import { type Diagnostic, mostImportant, parseDiagnostics } from '../../repo/diagnostics.ts';
import { type Caller, type Command, runTool } from '../tool-call.ts';

export interface ToolResult {
  /** Null when the program was ended by a signal, as after a crash or a timeout. */
  exitCode: number | null;
  timedOut: boolean;
  durationMs: number;
  /** The start and the end of what it printed. */
  output: string;
  diagnostics: Diagnostic[];
  /** How many there were, listed or not. */
  diagnosticCount: number;
}

const MAX_PARSED_CHARS = 4_000_000;

export interface Limits {
  timeout_s: number;
}

/** Runs a tool, and looks for diagnostics also in the part of its output that is left out of the result. */
export async function runAndDiagnose(
  command: Command,
  caller: Caller,
  { timeout_s }: Limits,
  options: Pick<Partial<RunOptions>, 'cwd' | 'env'> = {},
): Promise<ToolResult> {
  // Kept apart, so that neither stream cuts into a line of the other.
  const printed = { stdout: '', stderr: '' };
  const { exitCode, timedOut, durationMs, output } = await runTool(command, caller, {
    ...options,
    timeoutMs: timeout_s * 1000,
    onOutput(chunk, stream) {
      if (printed[stream].length < MAX_PARSED_CHARS) printed[stream] += chunk;
    },
  });
  const all = parseDiagnostics(`${printed.stderr}\n${printed.stdout}`, caller.directory);
  return {
    exitCode: exitCode ?? null,
    timedOut,
    durationMs,
    output,
    diagnostics: mostImportant(all),
    diagnosticCount: all.length,
  };
}
