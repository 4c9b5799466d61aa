import type { TestCase } from './reports/test-case.ts';

export function idsOf(cases: TestCase[] | undefined, wanted: TestCase['status']): Set<string> {
  return new Set(cases?.filter(({ status }) => status === wanted).map(({ id }) => id));
}
