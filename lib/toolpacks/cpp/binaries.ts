import { type Caller, existing } from '../tool-call.ts';
import { type Limits, runAndDiagnose, type ToolResult } from './run.ts';

interface BinaryRequest extends Limits {
  binary: string;
  args: string[];
  cwd: string;
}

export interface Frame {
  function: string;
  file: string;
  line: number;
}

export interface DebugResult extends ToolResult {
  /** What stopped the program, such as SIGSEGV. */
  signal: string | null;
  /** The frames of the backtrace that have a source line, innermost first. */
  frames: Frame[];
}

const FRAME = /^#\d+ +(?:0x\w+ in )?(.+?) \(.*\) at (.+):(\d+)$/gm;

export function runBinary(request: BinaryRequest, caller: Caller): Promise<ToolResult> {
  const binary = existing('file', request.binary, caller);
  return runAndDiagnose([binary, ...request.args], caller, request, { cwd: existing('folder', request.cwd, caller) });
}

export async function debugBinary(
  request: BinaryRequest & { gdb_commands: string[] },
  caller: Caller,
): Promise<DebugResult> {
  const binary = existing('file', request.binary, caller);
  const commands = request.gdb_commands.flatMap((command) => ['-ex', command]);
  const args = ['--batch', '--nx', ...commands, '--args', binary, ...request.args];
  const cwd = existing('folder', request.cwd, caller);
  const result = await runAndDiagnose(['gdb', ...args], caller, request, { cwd });
  const { output } = result;
  const signal = /received signal (SIG\w+)/.exec(output)?.[1] ?? null;
  return {
    ...result,
    // gdb fails when it is asked for the stack of a program that ended well.
    exitCode: /^\[Inferior .* exited normally\]$/m.test(output) ? 0 : signal ? null : result.exitCode,
    signal,
    frames: [...output.matchAll(FRAME)].map(([, name = '', file = '', line]) => ({
      function: name,
      file,
      line: Number(line),
    })),
  };
}
