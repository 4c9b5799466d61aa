import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TestEvent } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';
import type { Report, ReportedTest } from '../test-case.ts';

/** A reporter for `node --test`, whose own reporters do not say which file a passing test is in. */
export default async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const tests: ReportedTest[] = [];
  const suites: string[] = [];
  const failedAnAssertion = new Set<string>();
  const unfinished = new Set<string>();
  let crashed = false;

  for await (const { type, data } of events) {
    if (type === 'test:start') suites[data.nesting] = data.name;
    else if (type === 'test:diagnostic') crashed ||= /^(?:Error|Warning): .*asynchronous activity/.test(data.message);
    else if (type === 'test:stderr' && data.message.includes('AssertionError'))
      failedAnAssertion.add(resolve(data.file));
    else if (type === 'test:dequeue' && !standsForFile(data)) unfinished.add(placeOf(data));
    else if (type === 'test:pass' || type === 'test:fail') {
      unfinished.delete(placeOf(data));
      const file = pathOf(data);
      const status = data.skip || data.todo ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
      const { failureType } = ('error' in data.details ? data.details.error : {}) as { failureType?: string };
      if (standsForFile(data)) {
        if (status === 'passed' && !isPlainScript(file ?? '')) continue;
        tests.push({ file, names: [], status, loadError: status === 'failed' && !failedAnAssertion.has(file ?? '') });
      } else if (failureType !== 'subtestsFailed' && !(data.details.type === 'suite' && status === 'passed')) {
        tests.push({ file, names: [...suites.slice(0, data.nesting), data.name], status });
      }
    }
  }
  yield JSON.stringify({ tests, complete: !crashed && unfinished.size === 0 } satisfies Report);
}

interface Located {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
}

function pathOf({ file }: Located): string | undefined {
  return file?.startsWith('file:') ? fileURLToPath(file) : file;
}

function placeOf(test: Located): string {
  return [pathOf(test), test.line, test.name].join(':');
}

/** Node.js reports a file as one test when it declares none, or dies. */
function standsForFile(test: Located): boolean {
  return test.nesting === 0 && resolve(test.name) === pathOf(test);
}

/** A file that declares no test is still one if it asserts as it loads. An emptied test file is not. */
function isPlainScript(file: string): boolean {
  const code = readFileSync(file, 'utf8').replace(/^\s*(?:\/\/.*|\/\*[\s\S]*?\*\/)/gm, '');
  return code.includes('node:test') ? /^assert/m.test(code) : /\w/.test(code);
}
