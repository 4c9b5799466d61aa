import { type FinalResults, Parser, type Result } from 'tap-parser';
import type { Report, ReportedTest } from './test-case.ts';

/** Tape numbers assertions, and names the test that they belong to in a comment above them. */
const TAPE_SUMMARY = /^# tests \d+\n# pass {2}\d+$/m;

/** Reads TAP from text that may hold other output too. Undefined when the text has no plan such as `1..4`. */
export function parseTap(text: string): Report | undefined {
  if (!/^1\.\.\d+(?: +#.*)?$/m.test(text) || !/^(?:TAP version \d+$|(?:not )?ok\b)/m.test(text)) return undefined;
  const parser = new Parser();
  const tests = collect(parser, TAPE_SUMMARY.test(text));
  parser.end(text);
  const { bailout, plan, count, failures } = parser.results as FinalResults;
  return { tests, complete: !bailout && plan.end === count && !failures.some(({ tapError }) => tapError) };
}

/** The list fills as the parser reads. A test point that follows subtests sums them up. */
function collect(parser: Parser, commentsNameTests = false): ReportedTest[] {
  const tests: ReportedTest[] = [];
  let subtests: ReportedTest[] = [];
  let heading = '';
  parser.on('comment', (comment: string) => {
    if (commentsNameTests) heading = comment.slice(1).trim();
  });
  parser.on('child', (child: Parser) => {
    subtests = collect(child);
  });
  parser.on('assert', ({ ok, name, skip, todo }: Result) => {
    const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
    for (const test of subtests) tests.push({ ...test, names: [name, ...test.names] });
    const failedAlone = status === 'failed' && !subtests.some((test) => test.status === 'failed');
    if (subtests.length === 0 || failedAlone) tests.push({ names: [heading, name], status });
    subtests = [];
  });
  return tests;
}
