import sax from 'sax';
import { readText } from '../../base/files.ts';
import { MAX_REPORT_BYTES, watchReportFiles } from './report-files.ts';
import { NO_SOURCE, type ReportSource, type SourceRequest } from './source.ts';
import type { Report, TestCase } from './test-case.ts';

const STATUS: Record<string, TestCase['status']> = { Passed: 'passed', NotExecuted: 'skipped' };

/** A project that does not build, or a test host that crashes, leaves tests out of the reports. */
const CUT_SHORT = /: error \w+:|^Test Run Aborted/m;

/** MSBuild reads properties from the environment, so the command needs no change to write TRX. */
export function dotnetSource({ profile, folder }: SourceRequest): ReportSource {
  // A command that has its own reports must find them where it expects them.
  if (/ (?:-l|--logger|--collect|--results-directory)\b/.test(profile.text)) return NO_SOURCE;
  const fresh = watchReportFiles(folder, '*.trx');
  return {
    env: { VSTestLogger: 'trx', VSTestResultsDirectory: folder, DOTNET_CLI_UI_LANGUAGE: 'en' },
    read: (output) =>
      fresh().map((path) => ({
        tests: parseTrx(readText(path, MAX_REPORT_BYTES) ?? ''),
        complete: !CUT_SHORT.test(output),
      })),
  };
}

/** Some frameworks name a result by its method alone, so its class is taken from the test's definition. */
function parseTrx(xml: string): Report['tests'] {
  const results: Record<string, string>[] = [];
  const classes = new Map<string | undefined, string | undefined>();
  let definition: string | undefined;
  const parser = sax.parser(true);
  parser.onerror = (error) => {
    throw error;
  };
  parser.onopentag = (tag) => {
    const attributes = tag.attributes as Record<string, string>;
    if (tag.name === 'UnitTestResult') results.push(attributes);
    if (tag.name === 'UnitTest') definition = attributes.id;
    if (tag.name === 'TestMethod') classes.set(definition, attributes.className);
  };
  parser.write(xml).close();
  return results.map(({ testId, testName = '', outcome = '' }) => {
    const className = classes.get(testId) ?? '';
    return {
      names: testName.startsWith(className) ? [testName] : [className, testName],
      status: STATUS[outcome] ?? 'failed',
    };
  });
}
