import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../../base/files.ts';
import { slugOf } from '../arms.ts';
import { patchFileOf } from '../attempt.ts';
import { type About, reportPage } from './page.ts';
import type { Report } from './report.ts';
import { reportText } from './tables.ts';

/** Writes the report as a page, as JSON and as text, with each arm's predictions. Returns the files' paths. */
export async function writeReport(folder: string, report: Report, about: About): Promise<string[]> {
  const { runId, startedAt } = about;
  const files = [
    ['report.html', reportPage(report, about)],
    ['report.json', `${JSON.stringify({ runId, startedAt, ...report }, null, 2)}\n`],
    ['report.txt', `${reportText(report)}\n`],
    ...Object.keys(report.arms).map((arm) => [`predictions-${slugOf(arm)}.jsonl`, predictions(folder, report, arm)]),
  ] as [name: string, text: string][];
  for (const [name, text] of files) await writeAtomic(join(folder, name), text);
  return files.map(([name]) => join(folder, name));
}

/** An arm's patches, in the format that SWE-bench's harness reads. */
function predictions(folder: string, { cases }: Report, arm: string): string {
  const lines = cases.flatMap(({ id, attempts: { [arm]: attempt } }) => {
    const file = attempt && patchFileOf(folder, attempt.folder);
    if (!file || !existsSync(file)) return [];
    const prediction = { instance_id: id, model_name_or_path: `lemnos-${slugOf(arm)}` };
    return `${JSON.stringify({ ...prediction, model_patch: readFileSync(file, 'utf8') })}\n`;
  });
  return lines.join('');
}
