import { LemnosError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import type { Check, CheckRun } from './check.ts';
import { type Execution, execute, type RunCheckOptions } from './execute.ts';
import { profileCommand } from './reports/runners.ts';
import { countTests } from './reports/test-case.ts';

const MAX_FAILED_TESTS = 20;

/** Whether a check runs tests, as against a linter or a type checker. True for a command that is not recognised. */
export function runsTests({ root }: Project, { command, report }: Check): boolean {
  return report !== undefined || profileCommand(root, command).runsTests;
}

/** Runs a check once, and judges it. */
export async function runCheck(
  project: Project,
  check: Check,
  signal: AbortSignal,
  options: RunCheckOptions = {},
): Promise<CheckRun> {
  return judge(check, await execute(project, check, signal, options), options);
}

/** Ends the work if the sandbox is why a command failed, because no change to the code would mend that. */
export function requireUnrefused(command: string, { refusal }: { refusal?: string }): void {
  if (refusal) throw new LemnosError('sandbox-refused', `\`${command}\` cannot run in the sandbox. ${refusal}`);
}

/** Decides whether an execution is green. */
export function judge(check: Check, execution: Execution, { only }: RunCheckOptions = {}): CheckRun {
  const { exitCode, timedOut, results, output, diagnostics, durationMs, flaky, refusal } = execution;
  const { noTests: hadNoTests, ...given } = check;
  const common = {
    ...given,
    durationMs,
    ...(timedOut && { timedOut }),
    ...(flaky && { flaky }),
    ...(refusal && { refusal }),
  };
  if (!results) return { ...common, passed: exitCode === 0 && !timedOut, output, diagnostics };

  const { cases, accountsForExit, hidesExitCode } = results;
  const tests = countTests(cases);
  const known = new Set(check.knownFailures);
  const failed = cases.filter(({ id, status }) => status === 'failed' && !known.has(id)).map(({ id }) => id);
  const noTests = tests.passed + tests.failed === 0;

  // A non-zero exit is excused by known failures beside tests that pass, or by there being no tests. A run of a few
  // files may also miss a coverage threshold that is meant for all of them.
  const hasExcuse = (tests.failed > 0 && tests.passed > 0) || cases.length === 0 || Boolean(only?.length);
  const exitIsExplained = accountsForExit && failed.length === 0 && hasExcuse && !wasKilled(exitCode);
  const reportIsRed = (check.report !== undefined || hidesExitCode) && failed.length > 0;
  const lacksTests = noTests && !hadNoTests;
  const passed = (exitCode === 0 || exitIsExplained) && !timedOut && !reportIsRed && !lacksTests;

  const notes = [
    lacksTests && '[No test ran, so this check is not green.]',
    reportIsRed && exitCode === 0 && '[A test failed, so this check is not green, though it exited with 0.]',
    tests.failed > failed.length &&
      `[Of the failing tests, ${tests.failed - failed.length} failed before the work began.]`,
    failed.length > 0 && known.size > 0 && `[New failures: ${failed.slice(0, MAX_FAILED_TESTS).join('; ')}]`,
  ];
  return {
    ...common,
    passed,
    output: [output, ...notes].filter(Boolean).join('\n'),
    diagnostics: passed ? [] : diagnostics,
    tests,
    cases,
    ...(failed.length > 0 && { failedTests: failed.slice(0, MAX_FAILED_TESTS) }),
    ...(noTests && { noTests }),
  };
}

/** A shell reports the death of its program by a signal as 128 plus the signal's number. */
function wasKilled(exitCode: number | undefined): boolean {
  return exitCode === undefined || exitCode > 128;
}
