/** One test, as a runner reported it. */
export interface TestCase {
  /** The same in every copy of the project, and distinct within one run. */
  id: string;
  /** From the project's root, where the runner names it. */
  file?: string;
  status: 'passed' | 'failed' | 'skipped';
  /** The case stands for a whole file or package that failed to load or compile, and not for an assertion. */
  loadError?: boolean;
}

export type TestCounts = Record<TestCase['status'], number>;
