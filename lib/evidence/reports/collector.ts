import { messageOf } from '../../base/errors.ts';
import { identify } from './identify.ts';
import { profileCommand } from './runners.ts';
import { namedReport, reportSources, type SourceRequest } from './sources.ts';
import type { Report, TestCase } from './test-case.ts';

export interface TestResults {
  cases: TestCase[];
  /** The cases tell the whole story of the exit code: nothing crashed, was cut short, or ran after the tests. */
  accountsForExit: boolean;
}

export interface Collector {
  command: string;
  env: Record<string, string>;
  /** `problem` says why a report could not be read. The exit code then decides alone. */
  read(output: string): { results?: TestResults; problem?: string };
  /** The output as people know it, where the command was made to print something else. */
  asText?(output: string): string;
}

/** What runners print when they find nothing to run. Most of them then write no report. */
const NO_TESTS =
  /^(?:No tests found, exiting|No test files found|Error: No test files found|error: No test modules found|No tests were found!!!|No test configuration file found!|Could not find '.*'$|Ran 0 tests in |No tests executed!|No examples found\.|0 runs, 0 assertions|No test is available in |\[INFO\] No tests to run\.|> Task \S*:test NO-SOURCE|go: warning: "\S+" matched no packages)/m;

/** Prepares a command so that its results per test can be read after it has run. */
export function collectResults(request: Omit<SourceRequest, 'profile'>, report?: string): Collector {
  const { root, command } = request;
  const profile = profileCommand(root, command);
  const sources = report ? [namedReport(root, report)] : reportSources({ ...request, profile });
  const rewriting = sources.find((source) => source.command);

  function summarise(reports: Report[], output: string): TestResults | undefined {
    const cases = identify(
      reports.flatMap(({ tests }) => tests),
      root,
    );
    const complete = reports.length > 0 && reports.every((each) => each.complete);
    if (cases.length) return { cases, accountsForExit: complete && profile.endsWithRunner };
    // In a longer command, another step may have run tests that gave no report.
    const ranNothingElse = report !== undefined || profile.endsWithRunner;
    const foundNone = ranNothingElse && (complete || NO_TESTS.test(output));
    return foundNone ? { cases, accountsForExit: true } : undefined;
  }

  return {
    command: rewriting?.command ?? command,
    env: Object.assign({}, ...sources.map(({ env }) => env)),
    asText: rewriting?.asText,
    read(output) {
      try {
        return {
          results: summarise(
            sources.flatMap((source) => source.read(output)),
            output,
          ),
        };
      } catch (error) {
        return { problem: messageOf(error) };
      }
    },
  };
}
