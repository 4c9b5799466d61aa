import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fleetProject } from '../fleet/fixture.ts';
import { filesOn } from '../support/fleet.ts';

test('closed tickets lose their worktrees and keep their work, and clean spares all that is open', async () => {
  const failing = { write: { 'half.js': '1' }, exit: 1 };
  const script = Object.fromEntries([1, 2, 3, 4].map((number) => [`T-00${number} implement`, failing]));
  const options = { settings: { maxAttempts: 1 }, fleet: { maxFailuresInARow: 9 } };
  const { box } = await fleetProject([{}, {}, {}, {}, {}], script, options);
  await box.lemnos('fleet', 'run');
  const jobs = await box.json('fleet', 'jobs');
  const withWorktree = () => jobs.flatMap(({ ticket_id, worktree }) => (existsSync(worktree) ? ticket_id : []));
  const landed = await box.json('fleet', 'accept', '--dry-run');

  writeFileSync(join(jobs[0].worktree, 'mine.js'), 'by hand');
  await box.lemnos('ticket', 'archive', 'T-001');
  expect(withWorktree()).toEqual(['T-002', 'T-003', 'T-004']);
  expect(filesOn(box, jobs[0].branch)).toEqual(expect.arrayContaining(['half.js', 'mine.js']));

  await box.lemnos('ticket', 'update', 'T-002', '--status', 'done');
  await box.lemnos('fleet', 'run');
  expect(withWorktree()).toEqual(['T-003', 'T-004']);

  await box.lemnos('ticket', 'update', 'T-003', '--status', 'done');
  expect((await box.json('clean', '--dry-run')).worktrees).toEqual([jobs[2].worktree]);
  expect(withWorktree()).toEqual(['T-003', 'T-004']);
  expect((await box.lemnos('clean', '--days', '0')).stdout).toMatch(/Worktrees +1 .*T-003 stays.*fleet reset T-003/s);
  expect(withWorktree()).toEqual(['T-004']);

  expect([await box.json('fleet', 'jobs'), await box.json('fleet', 'accept', '--dry-run')]).toEqual([jobs, landed]);
  expect((await box.json('fleet', 'job-activity', 'T-005')).turns).not.toEqual([]);
  expect(await box.json('accept', 'T-004')).toMatchObject({ outcome: 'accepted' });
});
