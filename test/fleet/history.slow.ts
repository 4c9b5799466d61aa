import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { advance } from '../../lib/tickets/moves.ts';
import { filesOn, landed, leftovers } from '../support/fleet.ts';
import { codeReview } from '../support/replies.ts';
import { fleetProject } from './fixture.ts';

const settings = { review: { maxRefinements: 0, proof: 'off' } };
const commit = (box, ...flags) => box.git('commit', '--quiet', '--message', 'Mine', ...flags);

test('after a squash and a deletion, no new, blocked or untaken work brings the file back', async () => {
  const { box, store } = await fleetProject(
    [{}, { after: [1] }, { after: [1] }, { after: [1] }],
    { 'T-003 review-code': codeReview(60), 'T-004 implement': { run: 'ls *.js > seen.txt' } },
    { settings },
  );
  for (const id of ['T-001', 'T-002', 'T-003']) await box.lemnos('fleet', 'dispatch', id);
  box.git('merge', '--squash', 'lemnos/integration^');
  commit(box);
  box.git('mv', 'loginT-001.js', 'mine.js');
  commit(box);
  expect((await box.json('fleet', 'status')).landed).toEqual(['T-002']);

  expect((await box.lemnos('fleet', 'run')).stdout).toMatch(/has taken it already: T-001.*made anew .* with T-002/s);
  expect(box.git('show', 'lemnos/integration:seen.txt')).toBe('loginT-002.js\nmine.js');
  expect(store.get('T-002').artifacts.at(-1).ref).toBe(box.git('rev-parse', 'lemnos/integration^'));

  await box.lemnos('accept', 'T-003');
  await box.lemnos('fleet', 'accept');
  expect([filesOn(box, 'HEAD'), leftovers(box)]).toEqual([
    ['loginT-002.js', 'loginT-003.js', 'mine.js', 'seen.txt'],
    [],
  ]);
});

test('after an amend, accept copies only the tickets, and refuses one that conflicts', async () => {
  const script = { 'T-002 implement': { run: 'echo more >> old.js' } };
  const { box } = await fleetProject([{}, { after: [1] }], script, { files: { 'old.js': '1\n' }, settings });
  await box.lemnos('fleet', 'run');
  box.git('rm', '--quiet', 'old.js');
  commit(box, '--amend', '--allow-empty');

  expect((await box.lemnos('fleet', 'accept')).stderr).toMatch(/T-002, .* conflict in old.js.*fleet drop T-002/);
  await box.lemnos('fleet', 'drop', 'T-002');
  await box.lemnos('fleet', 'accept');
  expect([box.git('log', '--format=%s'), filesOn(box, 'HEAD')]).toEqual([
    'feat(T-001): Part 1\nMine',
    ['loginT-001.js'],
  ]);

  expect((await box.lemnos('accept', 'T-002')).stderr).toContain('without its changes to old.js');
  expect(filesOn(box, leftovers(box)[0])).toEqual(['loginT-001.js']);
});

test('a ticket that a stash reopens is not paid for again, and one that a person reopens is', async () => {
  const stash = 'git -C "$HOME/../my projét" checkout --quiet -- "*/T-001.md"';
  const { box, store, steps } = await fleetProject(
    [{}, { after: [1] }],
    { implement: { run: 'echo $$ >> log.js', costUsd: 1 }, 'T-002 review-code': { run: stash } },
    { settings },
  );
  box.commit('Tickets');
  const turns = () => steps('T-001').filter((step) => step === 'implement').length;
  await box.lemnos('fleet', 'run');
  expect([landed(box).length, turns(), store.get('T-001').status]).toEqual([2, 1, 'done']);

  box.git('stash', '--quiet');
  expect(await box.json('fleet', 'status')).toMatchObject({ ready: [], landed: ['T-001', 'T-002'] });
  expect([(await box.json('fleet', 'run', '--dry-run')).order, box.git('status', '--porcelain')]).toEqual([[], '']);
  expect((await box.lemnos('fleet', 'run')).stdout).toContain('had landed already: T-001, T-002');
  expect([landed(box).length, turns(), (await box.json('fleet', 'accept', '--dry-run')).costUsd]).toEqual([2, 1, 2]);

  await box.lemnos('ticket', 'update', 'T-001', '--status', 'product-backlog', '--stage', 'implementation');
  await box.lemnos('fleet', 'dispatch', 'T-001');
  expect([landed(box).length, turns()]).toEqual([3, 2]);
});

test('a job lands once though its ticket is away, as on another branch', async () => {
  const away = 'mv "$HOME/../my projét/.opencode/tasks/"*/T-001.md "$HOME"';
  const { box, store, agent } = await fleetProject([{}], { 'review-code': { run: away } }, { settings });
  await box.lemnos('fleet', 'run');
  const turns = agent.calls().length;
  renameSync(join(box.home, 'T-001.md'), store.folder.path('T-001.md'));
  await box.lemnos('fleet', 'run');
  expect([landed(box).length, agent.calls().length, store.get('T-001').status]).toEqual([1, turns, 'done']);
});

test('work that went with a deleted branch is named, or done again, and never called landed', async () => {
  const { box, store } = await fleetProject(
    [{}, {}],
    { 'T-002 review-code': [codeReview(60), codeReview()] },
    { settings },
  );
  await box.lemnos('fleet', 'run');
  const { worktree, branch } = await box.json('fleet', 'job-details', 'T-002');
  await store.edit('T-002', (ticket) => advance(Object.assign(ticket, { status: 'done' })), { by: 'fleet' });
  box.git('worktree', 'remove', '--force', worktree);
  box.git('branch', '--delete', '--force', branch, 'lemnos/integration');

  expect((await box.lemnos('fleet', 'run')).stdout).toMatch(
    /deleted with work that your branch lacks: T-001.*T-002 went back to implementation/s,
  );
  expect(filesOn(box)).toEqual(['loginT-002.js']);
});
