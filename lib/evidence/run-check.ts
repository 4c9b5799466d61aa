import { stripVTControlCharacters } from 'node:util';
import { requireRoom } from '../base/disk.ts';
import { runProgram } from '../base/processes.ts';
import type { Project } from '../base/project.ts';
import { prepareForCheck } from '../repo/detect-checks.ts';
import { formatDiagnostic, mostImportant, watchForDiagnostics } from '../repo/diagnostics.ts';
import type { Check, CheckRun } from './check.ts';

const MAX_CHECK_OUTPUT_CHARS = 12_000;

export interface RunCheckOptions {
  env?: Record<string, string>;
  /** Test files, from the project's root, to run alone. Where the runner cannot choose files, everything runs. */
  only?: string[];
}

/** Whether a check runs tests, as against a linter or a type checker. True for a command that is not recognised. */
export function runsTests(_project: Project, { command }: Check): boolean {
  return !/\b(?:lint|typecheck|ruff|mypy|vet)\b/.test(command) || /test/.test(command);
}

export async function runCheck(
  { root, config }: Project,
  check: Check,
  signal: AbortSignal,
  { env }: RunCheckOptions = {},
): Promise<CheckRun> {
  const { checkMinutes } = config.timeouts;
  prepareForCheck(root, check.command);
  const { onOutput, found } = watchForDiagnostics(root);
  const { exitCode, timedOut, output, durationMs } = await runProgram([check.command], {
    cwd: root,
    shell: true,
    env: { CI: '1', ...env },
    timeoutMs: checkMinutes * 60_000,
    maxOutputChars: MAX_CHECK_OUTPUT_CHARS,
    onOutput,
    signal,
  });
  const passed = exitCode === 0 && !timedOut;
  if (!passed) requireRoom(root);
  const ending = timedOut ? `\n[Ended after ${checkMinutes} minutes, the limit in timeouts.checkMinutes.]` : '';
  return {
    ...check,
    passed,
    diagnostics: passed ? [] : mostImportant(found()).map(formatDiagnostic),
    output: stripVTControlCharacters(output).trim() + ending,
    durationMs,
  };
}
