import { stripVTControlCharacters } from 'node:util';
import { requireRoom } from '../base/disk.ts';
import { runProgram } from '../base/processes.ts';
import type { Project } from '../base/project.ts';
import { detectChecks, prepareForCheck } from '../repo/detect-checks.ts';
import { formatDiagnostic, mostImportant, watchForDiagnostics } from '../repo/diagnostics.ts';

const MAX_CHECK_OUTPUT_CHARS = 12_000;

export interface Check {
  command: string;
  /** False for an advisory check: one that was detected, and red before the work began. */
  gates: boolean;
  /** Its output goes to the reviewer even when it passes. */
  evidence?: boolean;
}

export interface CheckResult extends Check {
  passed: boolean;
  output: string;
  /** What a failed check reported, each as `file:line: severity: message`. */
  diagnostics: string[];
  durationMs: number;
}

/** The checks to hold the work to. Configured ones always gate; detected ones are tried first, to see if they can. */
export async function chooseChecks(project: Project, signal: AbortSignal): Promise<Check[]> {
  const { verify } = project.config;
  if (verify) return gating(verify);
  const checks = gating(detectChecks(project.root));
  return (await runChecks(project, checks, signal)).map(({ command, passed }) => ({ command, gates: passed }));
}

export function checkCommands({ root, config }: Project): string[] {
  return config.verify ?? detectChecks(root);
}

export function gating(commands: string[]): Check[] {
  return commands.map((command) => ({ command, gates: true }));
}

export async function runChecks(project: Project, checks: Check[], signal: AbortSignal): Promise<CheckResult[]> {
  const results = [];
  for (const check of checks) results.push(await runCheck(project, check, signal));
  return results;
}

export function failedGates(results: CheckResult[]): CheckResult[] {
  return results.filter(({ gates, passed }) => gates && !passed);
}

/** Whether green results prove anything: there are checks, and none is advisory. */
export function canVerify(checks: Check[]): boolean {
  return checks.length > 0 && checks.every(({ gates }) => gates);
}

export async function runCheck(
  { root, config }: Project,
  check: Check,
  signal: AbortSignal,
  env: Record<string, string> = {},
): Promise<CheckResult> {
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
