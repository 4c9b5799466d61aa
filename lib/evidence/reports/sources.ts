import { join, posix } from 'node:path';
import { shellWord } from '../../base/text.ts';
import { parseCargo } from './cargo.ts';
import { parseCtest } from './ctest.ts';
import { dotnetSource } from './dotnet.ts';
import { goOutputAsText, parseGo } from './go.ts';
import { javascriptSource } from './javascript/source.ts';
import { pytestSource } from './pytest.ts';
import { readReportFile, watchReportFiles } from './report-files.ts';
import type { Runner } from './runners.ts';
import { NO_SOURCE, type ReportSource, type SourceRequest } from './source.ts';
import { parseTap } from './tap.ts';
import type { Report } from './test-case.ts';
import { parseUnittest } from './unittest.ts';

const SOURCES: Record<Runner, (request: SourceRequest) => ReportSource> = {
  javascript: javascriptSource,
  pytest: pytestSource,
  unittest: () => printed(parseUnittest),
  go: goSource,
  // Cargo names each target on stderr and its tests on stdout, and only a single pipe keeps them in order.
  cargo: () => ({
    ...printed(parseCargo),
    rewrite: (command) => (process.platform === 'win32' ? command : `exec 2>&1; ${command}`),
  }),
  ctest: () => printed(parseCtest),
  maven: ({ root }) =>
    jvmSource(
      root,
      '**/target/{surefire,failsafe}-reports/TEST-*.xml',
      /\bSKIPPED$|COMPILATION ERROR|forked VM terminated/m,
    ),
  gradle: ({ root }) =>
    jvmSource(
      root,
      '**/build/test-results/**/TEST-*.xml',
      /Execution failed for task '[^']*(?<![Tt]est)'|finished with non-zero exit/,
    ),
  deno: (request) => appendedOption(request, '--junit-path'),
  phpunit: (request) => appendedOption(request, '--log-junit'),
  dotnet: dotnetSource,
  tap: () => NO_SOURCE,
  other: () => NO_SOURCE,
};

/** For a command such as `make test`, the sources that do no harm when their runner never starts. */
const SPECULATIVE: Runner[] = ['javascript', 'pytest', 'cargo', 'ctest', 'unittest'];

export function reportSources(request: SourceRequest): ReportSource[] {
  const { runners, runsTests } = request.profile;
  if (!runsTests) return [];
  const named = runners.filter((runner) => runner !== 'tap');
  return [...new Set(named.length ? named : SPECULATIVE)].map((runner) => SOURCES[runner](request));
}

/** The TAP in a command's output, one report for each program that printed some. */
export function printedTap(output: string): Report[] {
  return output.split(/^(?=TAP version \d+$)/m).flatMap((text) => parseTap(text) ?? []);
}

/** The report that a configured check names. */
export function namedReport(root: string, pattern: string): ReportSource {
  const fresh = watchReportFiles(root, pattern);
  return {
    read() {
      const paths = fresh();
      if (paths.length === 0) throw new Error(`The command did not write ${pattern}.`);
      return paths.map(readReportFile);
    },
  };
}

function printed(parse: (output: string) => Report | undefined): ReportSource {
  return { read: (output) => [parse(output) ?? []].flat() };
}

function goSource({ command, only }: SourceRequest): ReportSource {
  // What reads the output through a pipe or a file expects the usual text.
  if (/[|>]/.test(command)) return printed(parseGo);
  const folders = only.filter((file) => file.endsWith('_test.go')).map((file) => shellWord(`./${posix.dirname(file)}`));
  const packages = folders.length > 0 && command.startsWith('go test') ? [...new Set(folders)].join(' ') : './...';
  return {
    ...printed(parseGo),
    rewrite: (line) => line.replace(/(?<= )\.\/\.\.\.$/, () => packages).replaceAll(/\bgo test\b/g, '$& -json'),
    asText: goOutputAsText,
  };
}

/** `cutShort` matches output that shows a failure beyond those in the reports. */
function jvmSource(root: string, pattern: string, cutShort: RegExp): ReportSource {
  const fresh = watchReportFiles(root, pattern);
  return { read: (output) => fresh().map((path) => ({ ...readReportFile(path), complete: !cutShort.test(output) })) };
}

/** Asks for JUnit XML with an option at the end of the command, where that is sure to reach the runner alone. */
function appendedOption({ command, profile, folder }: SourceRequest, option: string): ReportSource {
  const steps = profile.text.split('\n').filter((step) => !step.startsWith('cd '));
  if (steps.length > 1 || profile.text.includes(option) || / -- |[>#]/.test(`${command} ${profile.text}`))
    return NO_SOURCE;
  const fresh = watchReportFiles(folder, 'junit.xml');
  const separator = /\b(?:composer|npm) /.test(command) ? ' --' : '';
  return {
    rewrite: (line) => `${line}${separator} ${option} ${shellWord(join(folder, 'junit.xml'))}`,
    read: () => fresh().map(readReportFile),
  };
}
