import type { Report, ReportedTest } from '../test-case.ts';

interface JestResults {
  wasInterrupted: boolean;
  testResults: {
    name: string;
    status: string;
    assertionResults: { ancestorTitles: string[]; title: string; status: string }[];
  }[];
}

/** Reads what `jest --json` writes. */
export function parseJest({ testResults, wasInterrupted }: JestResults): Report {
  const tests = testResults.flatMap(({ name: file, status, assertionResults }): ReportedTest[] => {
    const inFile = assertionResults.map(({ ancestorTitles, title, status }): ReportedTest => {
      const ran = status === 'passed' || status === 'failed';
      return { file, names: [...ancestorTitles, title], status: ran ? status : 'skipped' };
    });
    const failedAlone = status === 'failed' && !inFile.some((test) => test.status === 'failed');
    return failedAlone ? [...inFile, { file, names: [], status, loadError: inFile.length === 0 }] : inFile;
  });
  return { tests, complete: !wasInterrupted };
}
