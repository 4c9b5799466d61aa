// Loaded through NODE_OPTIONS into each Node.js process of a check. That finds the test runner however deep in scripts
// it is started, and with its real arguments. In any other process, the hook does nothing.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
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
  const listsFiles = given.length > 0 && given.every((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const chosen = listsFiles ? given.filter((path) => files.includes(resolve(path))) : files.map(fromHere);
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

function extendVitest(report: string, files: string[]): void {
  Object.assign(globalThis, { [REPORT_PATH]: report });
  const named = process.argv.some((argument) => argument.startsWith('--reporter'));
  const reporters = [...(named ? [] : ['default', ...configuredReporters()]), join(__dirname, 'vitest-reporter.js')];
  addArguments([...reporters.map((name) => `--reporter=${name}`), ...files.map(fromHere)]);
}

/** A reporter on vitest's command line replaces the configured ones, so those that write files are named again. */
function configuredReporters(): string[] {
  const configs = readdirSync('.').filter((name) => /^vite(?:st)?\.config\.[cm]?[jt]s$/.test(name));
  const text = configs.map((name) => readFileSync(name, 'utf8')).join('\n');
  const lists = text.match(/\breporters\s*:\s*(?:\[[^\]]*|.*)/g)?.join() ?? '';
  return ['junit', 'json', 'html', 'blob'].filter((name) => new RegExp(`['"]${name}['"]`).test(lists));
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
