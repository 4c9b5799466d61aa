import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listFolder, readText } from '../../../base/files.ts';
import { builtFile } from '../../../base/package.ts';
import { MAX_REPORT_BYTES } from '../report-files.ts';
import type { ReportSource, SourceRequest } from '../source.ts';
import type { Report } from '../test-case.ts';
import { parseJest } from './jest.ts';
import { type HookSettings, SETTINGS_VARIABLE } from './settings.ts';

/** Loads the hook into the check's Node.js processes, and reads the report that each runner leaves. */
export function javascriptSource({ root, folder, env, only }: SourceRequest): ReportSource {
  const flag = `--require ${JSON.stringify(builtFile('test-hook.cjs'))}`;
  const files = only.filter((file) => /\.[cm]?[jt]sx?$/.test(file)).map((file) => resolve(realpathSync(root), file));
  return {
    env: {
      NODE_OPTIONS: `${flag} ${env.NODE_OPTIONS ?? ''}`,
      [SETTINGS_VARIABLE]: JSON.stringify({ folder, flag, only: files } satisfies HookSettings),
    },
    read: () =>
      listFolder(folder)
        .filter((name) => name.endsWith('.json'))
        .map((name) => readReport(join(folder, name))),
  };
}

function readReport(path: string): Report {
  const json = readText(path, MAX_REPORT_BYTES);
  if (!json) return { tests: [], complete: false };
  const report = JSON.parse(json);
  return 'testResults' in report ? parseJest(report) : report;
}
