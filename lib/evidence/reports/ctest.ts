import type { Report, ReportedTest } from './test-case.ts';

const TEST = /^ *\d+\/\d+ Test +#\d+: (.+?) \.*(?: {3}|\*{3})(\w.*?) +[\d.]+ sec$/gm;

/** Reads the output of CTest, which is the same under `make test` and `cmake --workflow`. */
export function parseCtest(output: string): Report | undefined {
  const tests = [...output.matchAll(TEST)].map(([, name = '', result = '']): ReportedTest => {
    const skipped = /^Skipped|\(Disabled\)/.test(result);
    return { names: [name], status: result === 'Passed' ? 'passed' : skipped ? 'skipped' : 'failed' };
  });
  if (tests.length === 0) return undefined;
  return { tests, complete: /^\d+% tests passed/m.test(output) };
}
