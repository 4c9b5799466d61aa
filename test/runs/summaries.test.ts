import { appendFileSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runFiles } from '../../lib/runs/journal.ts';
import { listRunSummaries } from '../../lib/runs/summaries.ts';
import { sandbox } from '../support/index.ts';
import { oldRun } from '../support/old-runs.ts';

test('a journal is read again only once it has changed, and a damaged index is made anew', () => {
  const box = sandbox();
  const ids = Array.from({ length: 30 }, () => oldRun(box.root, { outcome: 'stopped' }));
  const [unchanged, resumed, deleted, damaged] = ids.map((id) => runFiles(box.root, id));
  utimesSync(unchanged.journal, 1, 1);
  listRunSummaries(box.root);

  // With its size and time kept, this edit shows only if the journal is read.
  writeFileSync(unchanged.journal, readFileSync(unchanged.journal, 'utf8').replace('a request', 'different'));
  utimesSync(unchanged.journal, 1, 1);
  appendFileSync(resumed.journal, '{"type":"resumed"}\n');
  rmSync(deleted.folder, { recursive: true });
  appendFileSync(damaged.journal, 'torn\n');
  const warnings = [];
  const [oldest, second, third] = listRunSummaries(box.root, (warning) => warnings.push(warning)).reverse();
  expect([oldest.start.subject, second.result, third.id, warnings.length]).toEqual(['a request', undefined, ids[4], 1]);

  box.write({ '.lemnos/runs/.summaries-1.json': '[{' });
  expect(listRunSummaries(box.root).at(-1).start.subject).toBe('different');
});
