import { writeFileSync } from 'node:fs';
import type { Report, ReportedTest } from '../test-case.ts';
import { REPORT_PATH } from './settings.ts';

interface Task {
  name: string;
  result?: { state: string; errors?: unknown[] };
  tasks?: Task[];
}

interface Vitest {
  config: { bail?: number };
  state: {
    getFiles(): (Task & { filepath: string; projectName?: string })[];
    getUnhandledErrors(): unknown[];
  };
}

/** A reporter for vitest, whose JSON reporter leaves out errors that were thrown outside any test. */
export default class Reporter {
  #vitest?: Vitest;

  onInit(vitest: Vitest): void {
    this.#vitest = vitest;
  }

  onTestRunEnd(): void {
    if (!this.#vitest) return;
    const { state, config } = this.#vitest;
    const tests = state
      .getFiles()
      .flatMap((file) => testsIn(file, file.filepath, file.projectName ? [file.projectName] : []));
    const bailed = config.bail && tests.some(({ status }) => status === 'failed');
    const report: Report = { tests, complete: !bailed && state.getUnhandledErrors().length === 0 };
    writeFileSync(Reflect.get(globalThis, REPORT_PATH), JSON.stringify(report));
  }

  /** What vitest called `onTestRunEnd` before version 3. */
  onFinished(): void {
    this.onTestRunEnd();
  }
}

function testsIn({ tasks, result }: Task, file: string, names: string[]): ReportedTest[] {
  const status = result?.state === 'pass' ? 'passed' : result?.state === 'fail' ? 'failed' : 'skipped';
  if (!tasks) return [{ file, names, status }];
  const inside = tasks.flatMap((task) => testsIn(task, file, [...names, task.name]));
  return result?.errors?.length ? [...inside, { file, names, status: 'failed', loadError: !tasks.length }] : inside;
}
