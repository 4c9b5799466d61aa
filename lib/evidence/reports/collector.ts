import { messageOf } from '../../base/errors.ts';
import { identify } from './identify.ts';
import { profileCommand } from './runners.ts';
import type { SourceRequest } from './source.ts';
import { namedReport, printedTap, reportSources } from './sources.ts';
import type { TestCase } from './test-case.ts';

export interface TestResults {
  cases: TestCase[];
  /** The cases explain the exit code: nothing crashed, was cut short, or ran after the tests. */
  accountsForExit: boolean;
  /** The command exits with 0 even when a test fails. */
  hidesExitCode?: boolean;
}

export interface Collector {
  command: string;
  env: Record<string, string>;
  /** `problem` says why a report could not be read. The exit code then decides alone. */
  read(output: string): { results?: TestResults; problem?: string };
  /** The output as people know it, where the command was made to print something else. */
  asText?(output: string): string;
}

const anyLine = (...patterns: RegExp[]) => new RegExp(`^(?:${patterns.map(({ source }) => source).join('|')})`, 'm');

/** What runners print when they fail because there is nothing to run. */
const FAILS_WITHOUT_TESTS = anyLine(
  /Could not find '.*'$/, // node:test
  /(?:Error: )?No test files found/, // mocha, vitest
  /No tests found, exiting/, // jest
  /(?:=+ )?(?:no tests ran|\d+ warnings?) in /, // pytest
  /Ran 0 tests in /, // unittest
  /No tests were found!!!/, // ctest
  /error: No test modules found/, // deno
  /No tests executed!/, // phpunit
  /go: warning: "\S+" matched no packages/,
);

/** What runners print when they succeed with nothing to run. */
const PASSES_WITHOUT_TESTS = anyLine(
  /No test configuration file found!/, // ctest
  /\[INFO\] No tests to run\./, // Maven
  /> Task :test NO-SOURCE(?![\s\S]*:test(?: UP-TO-DATE)?$)/, // Gradle
  / {2}(?:Restored .*|All projects are up-to-date for restore\.)\s*(?![\s\S])/, // dotnet, which ends there
  /No examples found\./, // rspec
  /0 runs, 0 assertions/, // minitest
);

const COVERAGE_TOO_LOW = /^ERROR: Coverage for |^FAIL Required test coverage|coverage threshold for .* not met/m;

/** Prepares a command so that its results per test can be read after it has run. */
export function collectResults(request: Omit<SourceRequest, 'profile'>, report?: string): Collector {
  const { root, command, only } = request;
  const profile = profileCommand(root, command);
  const sources = report ? [namedReport(root, report)] : reportSources({ ...request, profile });

  function resultsIn(output: string): TestResults | undefined {
    const own = sources.flatMap((source) => source.read(output));
    const reports = own.length || !profile.runsTests ? own : printedTap(output);
    const tests = reports.flatMap((each) => each.tests);
    const complete = reports.length > 0 && reports.every((each) => each.complete);
    if (tests.length) {
      // A threshold for the coverage of all tests means nothing to a run of a few.
      const lacksCoverage = only.length === 0 && COVERAGE_TOO_LOW.test(output);
      const accountsForExit = complete && profile.endsWithRunner && !profile.failsFast && !lacksCoverage;
      return { cases: identify(tests, root), accountsForExit, hidesExitCode: profile.hidesExitCode };
    }
    // Another runner, or a step that is not recognised, may have run tests that gave no report.
    const ranAlone = profile.runners.length === 1 && (profile.endsWithRunner || profile.allRecognised);
    if (!report && !ranAlone) return undefined;
    if (FAILS_WITHOUT_TESTS.test(output)) return { cases: [], accountsForExit: profile.endsWithRunner };
    return complete || PASSES_WITHOUT_TESTS.test(output) ? { cases: [], accountsForExit: false } : undefined;
  }

  return {
    command: sources.reduce((line, { rewrite }) => rewrite?.(line) ?? line, command),
    env: Object.assign({}, ...sources.map(({ env }) => env)),
    asText: sources.find(({ asText }) => asText)?.asText,
    read(output) {
      try {
        return { results: resultsIn(output) };
      } catch (error) {
        return { problem: messageOf(error) };
      }
    },
  };
}
