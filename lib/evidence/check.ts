import type { TestCase, TestCounts } from './reports/test-case.ts';

export interface Check {
  command: string;
  /** False for an advisory check: one that was detected, and red before the work began. */
  gates: boolean;
  /** Its output goes to the reviewer even when it passes. */
  evidence?: boolean;
  /** The report file that the command writes, or a glob for several, from the project's root. */
  report?: string;
  /** The ids of tests that failed before the work began. They do not turn the check red. */
  knownFailures?: string[];
  /** On a check: it was detected, and found no tests before the work began. On a result: it found none this time. */
  noTests?: boolean;
}

/** How a check went. It goes into journals, so it stays small. */
export interface CheckResult extends Check {
  passed: boolean;
  output: string;
  /** What a failed check reported, each as `file:line: severity: message`. */
  diagnostics: string[];
  durationMs: number;
  /** Absent when the command gave no results per test. */
  tests?: TestCounts;
  /** The ids of the first tests that failed and are not known failures. */
  failedTests?: string[];
  /** It was red, and then green on the same tree. */
  flaky?: boolean;
  timedOut?: boolean;
  /** Present on the result of a browser review, whose `failedTests` are its problems. */
  browser?: { screenshots: Screenshots[]; remarks: string[] };
  /** What the sandbox refused a check that is red, and the setting that would allow it. */
  refusal?: string;
}

/** A page before and after the change. The paths are from the run's folder, and equal when the images are. */
export interface Screenshots {
  /** The steps that led there. */
  scene: string;
  before?: string;
  after: string;
}

/** A result with every test's outcome, which is too large for a journal. */
export type CheckRun = CheckResult & { cases?: TestCase[] };
