import sax from 'sax';
import type { Report, ReportedTest } from './test-case.ts';

type Attributes = Record<string, string | undefined>;

/** Reads JUnit XML. Throws when the XML is broken or cut off, or is some other document. */
export function parseJUnit(xml: string): Report {
  const tests: ReportedTest[] = [];
  const suites: Attributes[] = [];
  let current: ReportedTest | undefined;
  let isJUnit = false;

  const parser = sax.parser(true);
  parser.onerror = (error) => {
    throw error;
  };
  parser.onopentag = (tag) => {
    const attributes = tag.attributes as Attributes;
    isJUnit ||= tag.name.startsWith('testsuite');
    if (tag.name === 'testsuite') suites.push(attributes);
    else if (tag.name === 'testcase') {
      current = testOf(attributes, suites);
      tests.push(current);
    } else if (current && tag.name === 'skipped' && current.status === 'passed') current.status = 'skipped';
    else if (current && (tag.name === 'failure' || tag.name === 'error')) {
      current.status = 'failed';
      if (attributes.message === 'collection failure') current.loadError = true;
    }
  };
  parser.onclosetag = (name) => {
    if (name === 'testsuite') suites.pop();
    if (name === 'testcase') current = undefined;
  };
  parser.write(xml).close();
  if (!isJUnit) throw new Error('It has no <testsuite> element.');
  return { tests, complete: true };
}

function testOf({ name = '', classname, file, status = '' }: Attributes, suites: Attributes[]): ReportedTest {
  // Some runners name the enclosing suites only in the elements around a test, and others only in its class name.
  const names = new Set([...suites.map((suite) => suite.name), classname]);
  return {
    names: [...names, name].filter((part) => part !== undefined),
    file: file ?? suites.at(-1)?.file,
    status: ['notrun', 'disabled'].includes(status) ? 'skipped' : 'passed',
  };
}
