import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startingFolder } from '../../repo/command-steps.ts';
import { read } from '../../repo/ecosystems/ecosystem.ts';
import { readReportFile, watchReportFiles } from './report-files.ts';
import { NO_SOURCE, type ReportSource, type SourceRequest } from './source.ts';
import type { ReportedTest } from './test-case.ts';

const CONFIGS = ['pytest.ini', 'pytest.toml', 'pyproject.toml', 'setup.cfg', 'tox.ini'];

/** pytest frames in exclamation marks its reason for stopping early. */
const STOPPED_EARLY = /^(?:!+ .* !+$|INTERNALERROR>)/m;

/** Asks pytest for JUnit XML through PYTEST_ADDOPTS, which reaches it however it is started. */
export function pytestSource({ root, command, profile, folder, env, only }: SourceRequest): ReportSource {
  const cwd = resolve(root, startingFolder(command));
  const settings = [profile.text, env.PYTEST_ADDOPTS, read(cwd, ...CONFIGS)].join('\n');
  // Each run of pytest would replace the report of the one before.
  if (profile.runners.filter((name) => name === 'pytest').length > 1 || settings.includes('no:junitxml'))
    return NO_SOURCE;

  // pytest writes one such file, so the project's own is read where it asks for one.
  const theirs = /--junit-?xml(?:[= ]|", *)["']?([^\s"']+)/.exec(settings)?.[1];
  const report = theirs ?? join(folder, 'pytest.xml');
  const fresh = watchReportFiles(cwd, report);
  const options = theirs ? [] : [`--junitxml=${report}`];
  // Files given as arguments would add to those in the command, whereas this setting narrows them.
  const testFile = settings.includes('python_files') ? /\.py$/ : /(?:^|\/)test_[^/]*\.py$|_test\.py$/;
  const files = only.filter((file) => testFile.test(file)).map((file) => file.replace(/[^\w./-]/g, '?'));
  if (files.length) options.push(`--override-ini=python_files=${files.join(' ')}`);

  return {
    env: { PYTEST_ADDOPTS: [env.PYTEST_ADDOPTS ?? '', ...options.map((option) => JSON.stringify(option))].join(' ') },
    read(output) {
      const bases = [
        /^rootdir: (.*?)(?:, (?:configfile|inifile|testpaths): .*)?$/m.exec(output)?.[1] ?? cwd,
        cwd,
        root,
      ];
      return fresh().map((path) => ({
        tests: readReportFile(path).tests.map((test) => locate(test, bases)),
        complete: !STOPPED_EARLY.test(output),
      }));
    },
  };
}

/** Turns the names `pytest`, `tests.test_a.TestSum`, `test_zero` into a file, a class and a test. */
function locate({ names: [, ...names], ...test }: ReportedTest, bases: string[]): ReportedTest {
  const [owner = '', ...rest] = names.filter(Boolean);
  const parts = owner.split('.');
  for (let length = parts.length; length > 0; length--) {
    const file = bases.map((base) => `${join(base, ...parts.slice(0, length))}.py`).find(existsSync);
    if (file) return { ...test, file, names: [...parts.slice(length), ...rest] };
  }
  return { ...test, names };
}
