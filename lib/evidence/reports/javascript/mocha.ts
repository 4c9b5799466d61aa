import type { EventEmitter } from 'node:events';
import { realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Report, ReportedTest } from '../test-case.ts';

interface Runnable {
  file?: string;
  titlePath(): string[];
}

interface Runner extends EventEmitter {
  suite: { suites: Runnable[]; tests: Runnable[]; bail(): boolean };
}

/** Mocha takes a single reporter, and that stays the user's. So this listens to its runner's events instead. */
export function listenToMocha(script: string, begin: () => string, files: string[]): void {
  const load = createRequire(realpathSync(script));
  const { prototype }: { prototype: Runner } = load('mocha').Runner;
  const { emit } = prototype;
  prototype.emit = function (this: Runner, event: string, ...details: unknown[]) {
    if (event === 'start') {
      prototype.emit = emit;
      keepOnly(this, files);
      record(this, begin());
    }
    return emit.call(this, event, ...details);
  };
}

/** Every file has been loaded by now, so hooks that other files set up still run. */
function keepOnly({ suite }: Runner, files: string[]): void {
  const isChosen = ({ file = '' }: Runnable) => files.includes(file);
  if (![...suite.suites, ...suite.tests].some(isChosen)) return;
  suite.suites = suite.suites.filter(isChosen);
  suite.tests = suite.tests.filter(isChosen);
}

function record(runner: Runner, path: string): void {
  const tests: ReportedTest[] = [];
  for (const [event, status] of [
    ['pass', 'passed'],
    ['fail', 'failed'],
    ['pending', 'skipped'],
  ] as const) {
    runner.on(event, (test: Runnable) => tests.push({ file: test.file, names: test.titlePath(), status }));
  }
  runner.once('end', () => {
    const bailed = runner.suite.bail() && tests.some(({ status }) => status === 'failed');
    writeFileSync(path, JSON.stringify({ tests, complete: !bailed } satisfies Report));
  });
}
