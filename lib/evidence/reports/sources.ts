import { existsSync, realpathSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { listFolder, readText } from '../../base/files.ts';
import { builtFile } from '../../base/package.ts';
import { parseCargo } from './cargo.ts';
import { parseCtest } from './ctest.ts';
import { goOutputAsText, parseGo } from './go.ts';
import { type HookSettings, SETTINGS_VARIABLE } from './javascript/settings.ts';
import { parseJest } from './jest.ts';
import { MAX_REPORT_BYTES, readReportFile, watchReportFiles } from './report-files.ts';
import type { CommandProfile, Runner } from './runners.ts';
import { parseTap } from './tap.ts';
import type { Report } from './test-case.ts';
import { parseUnittest } from './unittest.ts';

export interface SourceRequest {
  root: string;
  command: string;
  profile: CommandProfile;
  /** An empty folder outside the project, for reports. */
  folder: string;
  env: Record<string, string | undefined>;
  only: string[];
}

/** One way to get results per test: what to change before a command runs, and what to read after. */
export interface ReportSource {
  command?: string;
  env?: Record<string, string>;
  /** Throws when a report is there and cannot be read. */
  read(output: string): Report[];
  /** Turns output that was made machine-readable back into text. */
  asText?(output: string): string;
}

type Source = (request: SourceRequest) => ReportSource;

const javascript: Source = ({ root, folder, env, only }) => {
  const flag = `--require ${JSON.stringify(builtFile('test-hook.cjs'))}`;
  const files = only.filter((file) => /\.[cm]?[jt]sx?$/.test(file)).map((file) => resolve(realpathSync(root), file));
  return {
    env: {
      NODE_OPTIONS: `${flag} ${env.NODE_OPTIONS ?? ''}`,
      [SETTINGS_VARIABLE]: JSON.stringify({ folder, flag, only: files } satisfies HookSettings),
    },
    read: () =>
      listFolder(folder)
        .filter((name) => /\.(?:json|jest)$/.test(name))
        .map((name) => {
          const json = readText(join(folder, name), MAX_REPORT_BYTES) || '{"tests":[],"complete":false}';
          return json.startsWith('{"tests":') ? JSON.parse(json) : parseJest(json);
        }),
  };
};

const PYTEST_CONFIGS = ['pytest.ini', 'pytest.toml', 'pyproject.toml', 'setup.cfg', 'tox.ini'];

const pytest: Source = ({ root, profile, folder, env, only }) => {
  const settings = [profile.text, env.PYTEST_ADDOPTS, ...PYTEST_CONFIGS.map((file) => readText(join(root, file)))];
  // pytest writes one JUnit file. A second run would replace the first one's, and ours would replace the user's.
  const isTaken = /junit-?xml/.test(settings.join()) || profile.runners.filter((name) => name === 'pytest').length > 1;
  if (isTaken) return { read: () => [] };
  const report = join(folder, 'pytest.xml');
  // Files given as arguments would add to those in the command, whereas this setting narrows them.
  const files = only.filter((file) => file.endsWith('.py')).map((file) => file.replace(/[^\w./-]/g, '?'));
  const options = [`--junitxml=${report}`, '--override-ini=junit_family=xunit1'];
  if (files.length) options.push(`--override-ini=python_files=${files.join(' ')}`);
  const base = join(root, /^cd +["']?(.+?)["']?$/m.exec(profile.text)?.[1] ?? '');
  return {
    env: { PYTEST_ADDOPTS: [env.PYTEST_ADDOPTS ?? '', ...options.map((option) => JSON.stringify(option))].join(' ') },
    read(output) {
      if (!existsSync(report)) return [];
      const tests = readReportFile(report).tests.map(({ file, names, ...test }) => {
        // A name repeats the suite and the module, as in `pytest`, `tests.test_a.TestSum`, `test_zero`.
        const module = file?.replace(/\.py$/, '').replace(/[/\\]/g, '.');
        const own = names.slice(1).map((name) => (name === module ? '' : name.replace(`${module}.`, '')));
        return { ...test, names: own, file: file && resolve(base, file) };
      });
      // pytest frames in exclamation marks its reason for stopping early.
      return [{ tests, complete: !/^(?:!{3,} .* !{3,}$|INTERNALERROR>)/m.test(output) }];
    },
  };
};

const go: Source = ({ command, only }) => {
  const folders = only.filter((file) => file.endsWith('_test.go')).map((file) => `./${posix.dirname(file)}`);
  const canChoose =
    folders.length > 0 && command.startsWith('go test') && folders.every((name) => /^[\w./-]+$/.test(name));
  const chosen = canChoose ? command.replace(/ \.\/\.\.\.$/, ` ${[...new Set(folders)].join(' ')}`) : command;
  // What reads the output through a pipe or a file expects the usual text.
  if (/[|>]/.test(command)) return printed(parseGo);
  return { ...printed(parseGo), command: chosen.replaceAll(/\bgo test\b/g, '$& -json'), asText: goOutputAsText };
};

/** Cargo names each target on stderr and its tests on stdout, and only a single pipe keeps them in order. */
const cargo: Source = ({ command }) => ({
  ...printed(parseCargo),
  ...(process.platform !== 'win32' && { command: `exec 2>&1; ${command}` }),
});

const SOURCES: Record<Runner, Source> = {
  javascript,
  pytest,
  go,
  cargo,
  unittest: () => printed(parseUnittest),
  ctest: () => printed(parseCtest),
  tap: () => printed(parseTap),
  maven: ({ root }) =>
    jvm(root, '**/target/{surefire,failsafe}-reports/TEST-*.xml', /\bSKIPPED$|COMPILATION ERROR|forked VM terminated/m),
  gradle: ({ root }) =>
    jvm(
      root,
      '**/build/test-results/**/TEST-*.xml',
      /Execution failed for task '[^']*(?<![Tt]est)'|finished with non-zero exit/,
    ),
};

/** For a command such as `make test`, the sources that do no harm when their runner never starts. */
const SPECULATIVE: Runner[] = ['javascript', 'pytest', 'ctest', 'unittest', 'tap'];

export function reportSources(request: SourceRequest): ReportSource[] {
  const { runners, runsTests } = request.profile;
  if (!runsTests) return [];
  return [...new Set(runners.length ? runners : SPECULATIVE)].map((runner) => SOURCES[runner](request));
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

/** `cutShort` matches output that shows a failure beyond those in the reports. */
function jvm(root: string, pattern: string, cutShort: RegExp): ReportSource {
  const fresh = watchReportFiles(root, pattern);
  return { read: (output) => fresh().map((path) => ({ ...readReportFile(path), complete: !cutShort.test(output) })) };
}
