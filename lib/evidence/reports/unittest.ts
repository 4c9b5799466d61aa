import type { Report, ReportedTest } from './test-case.ts';

const STARTED = /^(\w+) \(([\w.]+)\)(?: \.\.\. |$)/gm;
const FAILED = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)(.*)$/gm;

/** Reads the output of `python -m unittest -v`. Without `-v`, passing tests are not named, and there is no report. */
export function parseUnittest(output: string): Report | undefined {
  const ran = /^Ran (\d+) tests? in /m.exec(output)?.[1];
  const started = [...output.matchAll(STARTED)];
  if (ran === undefined || started.length === 0) return undefined;
  // A test's own output can come between its name and its result, so failures are taken from the closing list.
  const failed = [...output.matchAll(FAILED)].map(([, method = '', owner = '', row = '']): ReportedTest => {
    return { names: [fullName(method, owner), row.trim()], status: 'failed', loadError: owner.includes('_FailedTest') };
  });
  const failedNames = new Set(failed.map(({ names }) => names[0]));
  const others = started.flatMap(({ 1: method = '', 2: owner = '', index }, position): ReportedTest[] => {
    const name = fullName(method, owner);
    const skipped = / \.\.\. (?:skipped|expected failure)/.test(output.slice(index, started[position + 1]?.index));
    return failedNames.has(name) ? [] : [{ names: [name], status: skipped ? 'skipped' : 'passed' }];
  });
  return { tests: [...others, ...failed], complete: started.length >= Number(ran) };
}

/** Since Python 3.11, the name in brackets includes the method. */
function fullName(method: string, owner: string): string {
  return owner.endsWith(`.${method}`) ? owner : `${owner}.${method}`;
}
