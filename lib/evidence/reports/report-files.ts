import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { readText } from '../../base/files.ts';
import { parseJUnit } from './junit.ts';
import { parseTap } from './tap.ts';
import type { Report } from './test-case.ts';

export const MAX_REPORT_BYTES = 64 * 1024 * 1024;

/** Notes the files that match now. The function returned lists those written since, so a stale report never counts. */
export function watchReportFiles(root: string, pattern: string): () => string[] {
  const list = () =>
    statSync(resolve(root, pattern), { throwIfNoEntry: false })?.isFile()
      ? [resolve(root, pattern)]
      : globSync(pattern, { cwd: root, absolute: true, dot: true, ignore: ['**/node_modules', '**/.git'] }).sort();
  const written = (path: string) => statSync(path, { bigint: true }).mtimeNs;
  const before = new Map(list().map((path) => [path, written(path)]));
  return () => list().filter((path) => written(path) !== before.get(path));
}

/** Reads a JUnit XML or TAP file. Throws when it is neither. */
export function readReportFile(path: string): Report {
  const text = readText(path, MAX_REPORT_BYTES) ?? '';
  const report = text.trimStart().startsWith('<') ? parseJUnit(text) : parseTap(text);
  if (!report) throw new Error('It is neither JUnit XML nor TAP.');
  return report;
}
