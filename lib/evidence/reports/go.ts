import { tryJson } from '../../base/text.ts';
import type { Report, ReportedTest } from './test-case.ts';

interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

const STATUS: Record<string, ReportedTest['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

/** Reads the events of `go test -json`. */
export function parseGo(output: string): Report | undefined {
  const events = output.split('\n').flatMap((line) => eventIn(line) ?? []);
  if (events.length === 0) return undefined;
  const tests: ReportedTest[] = [];
  const withFailedTests = new Set<string>();
  const finished = new Set<string>();
  let complete = !/\[(?:build|setup) failed\]/.test(output);
  for (const { Action, Package = '', Test, Output } of events) {
    const status = STATUS[Action];
    // A test binary that panics or exits never prints this closing line.
    if (!Test && Output === 'FAIL\n') finished.add(Package);
    if (status && Test) {
      tests.push({ names: [Package, Test], status });
      if (status === 'failed') withFailedTests.add(Package);
    } else if (status === 'failed') {
      complete &&= finished.has(Package);
      if (!withFailedTests.has(Package)) tests.push({ names: [Package], status, loadError: true });
    }
  }
  return { tests, complete };
}

/** The events as plain text, without what passing tests printed. Other lines stay as they are. */
export function goOutputAsText(output: string): string {
  const lines = output.split('\n').map((line) => eventIn(line) ?? { Action: 'output', Output: `${line}\n` });
  const key = ({ Package, Test }: GoEvent) => `${Package} ${Test}`;
  const quiet = new Set(lines.filter(({ Action, Test }) => Test && ['pass', 'skip'].includes(Action)).map(key));
  return lines.map((event) => (quiet.has(key(event)) ? '' : (event.Output ?? ''))).join('');
}

function eventIn(line: string): GoEvent | undefined {
  return /^\{"(?:Time|Action|ImportPath)":/.test(line) ? (tryJson(line) as GoEvent | undefined) : undefined;
}
