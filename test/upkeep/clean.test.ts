import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tryAcquire } from '../../lib/base/lock.ts';
import { recordDecisions } from '../../lib/runs/decisions.ts';
import { runIds } from '../../lib/runs/history.ts';
import { runFiles } from '../../lib/runs/journal.ts';
import { ASSIGNMENT } from '../../lib/workflows/orch/records.ts';
import { taskFile } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { oldRun } from '../support/old-runs.ts';

test('clean removes what nothing needs, changes nothing that status says, and its dry run tells the same', async () => {
  const [done, short] = ['.task/10-done.md', '.task/20-short.md'];
  const box = sandbox({ [done]: taskFile('Done'), [short]: taskFile('Short') });
  const run = (fields) => oldRun(box.root, { outcome: 'passed', ...fields });
  const gone = [
    run({ subject: done, outcome: 'below-threshold' }),
    run({ workflow: 'job' }),
    run({ workflow: 'task' }),
  ];
  const [holder, deleted] = [run({ subject: short, outcome: 'below-threshold' }), run({})];
  const resumable = [run({ workflow: 'plan', outcome: 'stopped' }), run({ subject: 'killed', outcome: undefined })];
  const records = [holder, run({ subject: done }), run({ workflow: 'plan' }), run({ workflow: 'review' })];
  run({ workflow: 'plan', subject: 'other', days: 1 });
  const unlanded = run({ subject: short, outcome: 'below-threshold', events: [ASSIGNMENT.event({ holder })] });
  const [undone, running, damaged] = [run({ subject: 'undone' }), run({ workflow: 'job' }), run({})];
  const recent = ['task', 'task', 'task', 'job', 'orch'].map((workflow) => run({ workflow, subject: 'new', days: 13 }));
  await recordDecisions(box.root, undone, { undos: [new Date().toISOString()] });
  writeFileSync(runFiles(box.root, damaged).journal, 'torn\n');
  tryAcquire(runFiles(box.root, deleted).lock)();
  rmSync(runFiles(box.root, deleted).folder, { recursive: true });
  const release = tryAcquire(runFiles(box.root, running).lock);
  const ofAnotherCheckout = '20200101-000000-orch-abcdef';
  for (const id of [gone[0], deleted, holder, resumable[1], ofAnotherCheckout])
    box.git('update-ref', `refs/lemnos/runs/${id}/tree`, 'HEAD^{tree}');
  box.env.TMPDIR = box.home;
  const copy = join(box.home, `lemnos-scratch-${process.getuid()}`, '1');
  mkdirSync(copy, { recursive: true });
  const evalWork = (id) => join(box.home, '.local/state/lemnos/eval', id);
  for (const id of [deleted, damaged]) mkdirSync(evalWork(id), { recursive: true });

  const [status, before] = [await box.json('status'), runIds(box.root)];
  const forecast = await box.json('clean', '--dry-run');
  expect([runIds(box.root), existsSync(copy)]).toEqual([before, true]);
  expect(await box.json('clean')).toEqual({ ...forecast, dryRun: false });

  expect([forecast.runs.toSorted(), forecast.trimmed]).toEqual([[...gone, deleted].sort(), records]);
  expect([runIds(box.root), existsSync(copy)]).toEqual([before.filter((id) => !gone.includes(id)), false]);
  expect([deleted, damaged].filter((id) => existsSync(evalWork(id)))).toEqual([damaged]);
  const hasPrompt = (id) => existsSync(runFiles(box.root, id).prompt(1));
  const whole = [...resumable, unlanded, undone, running, damaged, ...recent];
  expect([records.filter(hasPrompt), whole.filter(hasPrompt)]).toEqual([[], whole]);
  expect(box.git('for-each-ref', '--format=%(refname:lstrip=3)', 'refs/lemnos').split('\n')).toEqual(
    [ofAnotherCheckout, holder, resumable[1]].map((id) => `${id}/tree`),
  );
  expect(await box.json('status')).toEqual(status);
  expect((await box.lemnos('clean')).stdout).toMatch(/^There is nothing to remove\.\n16 runs kept: /);
  release();
});
