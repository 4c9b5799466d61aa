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

/** A test as a report spells it. Its file may be an absolute path, and its names need not be distinct. */
export interface ReportedTest extends Omit<TestCase, 'id'> {
  /** The enclosing suites, outermost first, and then the test's own name. */
  names: string[];
}

/** What one run of one test runner reported. */
export interface Report {
  tests: ReportedTest[];
  /** The runner reached its end, and nothing went wrong outside the tests listed. */
  complete: boolean;
}

export function countTests(cases: TestCase[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of cases) counts[status]++;
  return counts;
}

export function idsOf(cases: TestCase[] | undefined, wanted: TestCase['status']): Set<string> {
  return new Set(cases?.filter(({ status }) => status === wanted).map(({ id }) => id));
}
