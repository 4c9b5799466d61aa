// Loaded through NODE_OPTIONS into each Node.js process of a check. That finds the test runner however deep in scripts
// it is started, and with its real arguments. In any other process, the hook does nothing.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import paths, { join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import type { Report } from '../test-case.ts';
import { listenToMocha } from './mocha.ts';
import { type HookSettings, REPORT_PATH, SETTINGS_VARIABLE } from './settings.ts';

const settings = process.env[SETTINGS_VARIABLE];
try {
  if (settings && isMainThread) attach(JSON.parse(settings));
} catch {
  // The check must run as it would without the hook. It is then judged by its exit code.
}

function attach({ folder, flag, only }: HookSettings): void {
  const script = (process.argv[1] ?? '').replaceAll(sep, '/');
  const runs = (pattern: string) => new RegExp(`/node_modules/(?:.*/)?(?:${pattern})(?:\\.[cm]?js)?$`).test(script);
  const files = only.filter((file) => file.startsWith(process.cwd() + sep) && existsSync(file));
  const report = join(folder, `${Date.now()}-${process.pid}.json`);
  /** Hides the hook from the tests, and leaves a report that stands if the runner dies. */
  const begin = () => {
    delete process.env[SETTINGS_VARIABLE];
    process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(flag, '').trim() ?? '';
    if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
    writeFileSync(report, JSON.stringify({ tests: [], complete: false } satisfies Report));
    return report;
  };

  const takesReporters = process.allowedNodeEnvironmentFlags.has('--test-reporter');
  if (process.execArgv.includes('--test') && takesReporters) restartNodeTest(begin(), files);
  else if (runs('vitest')) extendVitest(begin(), files);
  else if (runs('jest|react-scripts/scripts/test')) extendJest(begin(), files);
  else if (runs('_?mocha|mocha/lib/cli/cli')) listenToMocha(script, begin, files);
}

/** Node.js has read its options by now, so a reporter can only be added by starting it again. */
function restartNodeTest(report: string, files: string[]): never {
  const options = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const hasReporter = /--test-reporter[= ]/.test(options);
  const usual = process.stdout.isTTY || Number.parseInt(process.versions.node, 10) >= 23 ? 'spec' : 'tap';
  const given = process.argv.slice(1);
  const chosen = files.map(fromHere).filter((file) => wouldRun(given, file));
  const args = [
    ...process.execArgv.filter((option) => option !== '--'),
    ...(hasReporter ? [] : [`--test-reporter=${usual}`]),
    ...(options.includes('--test-reporter-destination') ? [] : ['--test-reporter-destination=stdout']),
    `--test-reporter=${pathToFileURL(join(__dirname, 'node-test-reporter.js'))}`,
    `--test-reporter-destination=${report}`,
    ...(chosen.length ? chosen : given),
  ];
  process.exit(spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1);
}

/** Whether `node --test` with these arguments finds the file. A test that the check never runs must prove nothing. */
function wouldRun(given: string[], file: string): boolean {
  const byDefault = /(?:^|[/\\])(?:test[/\\]|test(?:-[^/\\]+)?\.\w+$)|[._-]test\.\w+$/.test(file);
  if (given.length === 0) return byDefault;
  // Versions of Node.js without `matchesGlob` take no globs either.
  return given
    .map(fromHere)
    .some(
      (each) => each === file || (byDefault && file.startsWith(each && each + sep)) || paths.matchesGlob?.(file, each),
    );
}

/** A reporter on vitest's command line replaces the configured ones, so those that write files are named again. */
function extendVitest(report: string, files: string[]): void {
  const named = process.argv.some((argument) => argument.startsWith('--reporter'));
  const configured = named ? '' : configuredReporters();
  // A reporter of the project's own cannot be named again, and may decide the exit code.
  if (/\bnew |\.[cm]?[jt]s['"]|-reporter['"]/.test(configured)) return;
  const kept = ['junit', 'json', 'html', 'blob'].filter((name) => new RegExp(`['"]${name}['"]`).test(configured));
  const reporters = [...(named ? [] : ['default']), ...kept, join(__dirname, 'vitest-reporter.js')];
  Object.assign(globalThis, { [REPORT_PATH]: report });
  addArguments([...reporters.map((name) => `--reporter=${name}`), ...files.map(fromHere)]);
}

/** The text of the `reporters` settings in vitest's config. */
function configuredReporters(): string {
  const configs = readdirSync('.').filter((name) => /^vite(?:st)?\.config\.[cm]?[jt]s$/.test(name));
  const text = configs.map((name) => readFileSync(name, 'utf8')).join('\n');
  return text.match(/\breporters\s*:\s*(?:\[(?:\[[^\]]*\]|[^[\]])*|.*)/g)?.join() ?? '';
}

function extendJest(report: string, files: string[]): void {
  if (process.argv.some((argument) => /^--(?:json|outputFile)/.test(argument))) return;
  const patterns = files.map((file) => `${file.replace(/[^\w/]/g, '.')}$`);
  addArguments(['--json', `--outputFile=${report}`, ...patterns]);
}

function addArguments(added: string[]): void {
  const end = process.argv.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);
}

function fromHere(file: string): string {
  return relative('.', file);
}
