import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLemnos } from '../../lib/index.ts';
import { filesOn, landed, leftovers } from '../support/fleet.ts';
import { codeReview } from '../support/replies.ts';
import { fleetProject } from './fixture.ts';

const settings = { review: { maxRefinements: 0, proof: 'off' } };
const SHORT = codeReview(60, [{ text: 'No test.' }]);
const refusal = async (box, ...words) => {
  const before = box.git('for-each-ref');
  const { exitCode, stderr } = await box.lemnos(...words);
  expect([exitCode, box.git('for-each-ref')]).toEqual([2, before]);
  return stderr;
};

test("a blocked ticket lands on a person's word, with no turn, and only while it is green", async () => {
  const { box, agent, store } = await fleetProject([{}, { after: [1] }], { 'T-001 review-code': SHORT }, { settings });
  await box.lemnos('fleet', 'run');
  const turns = agent.calls().length;
  expect(await refusal(box, 'accept', 'T-002')).toContain('no work of a blocked job');
  box.configure({ verify: ['test ! -e loginT-001.js || grep -q mended loginT-001.js'] });
  expect(await refusal(box, 'accept', '10')).toMatch(/T-001 stays blocked.*the work fails/);

  const [{ worktree }] = await box.json('fleet', 'jobs');
  appendFileSync(join(worktree, 'loginT-001.js'), '// mended\n');
  expect(await box.json('accept')).toMatchObject({
    outcome: 'accepted',
    verified: false,
    files: ['loginT-001.js'],
    issues: [{ text: 'No test.' }],
    notes: [expect.stringContaining('has changed since its job ended')],
  });
  expect(box.git('log', '-1', '--format=%B', 'lemnos/integration')).toContain(
    'Lemnos-Verified: no\nLemnos-Accepted: by a person',
  );
  expect([agent.calls().length, leftovers(box)]).toEqual([turns, []]);
  expect(store.get('T-001')).toMatchObject({ status: 'done', blocked: false });
  expect(
    (await createLemnos({ directory: box.root }).status()).runs.find(({ workflow }) => workflow === 'job'),
  ).toMatchObject({ status: 'below-threshold', decision: 'accepted' });

  expect((await box.json('status')).tasks[0].state).toBe('accepted');

  await box.lemnos('fleet', 'run');
  expect((await box.lemnos('fleet', 'accept')).stdout).toMatch(/Part 1 +60 +accepted by a person.*Part 2 +95 +green/s);
});

test('a dropped ticket stays out of rebuilt and blocked work, waits for a person, and can be had back', async () => {
  const script = { 'T-003 review-code': SHORT, 'T-001 review-code': codeReview(95, [], ['Write login']) };
  const { box, agent, store } = await fleetProject([{}, {}, { after: [2] }], script, { settings });
  for (const id of ['T-001', 'T-002', 'T-003']) await box.lemnos('fleet', 'dispatch', id);
  const commit = box.git('rev-parse', 'lemnos/integration^');
  const turns = agent.calls().length;

  const dropped = await box.json('fleet', 'drop', 'T-001');
  expect(dropped).toMatchObject({ commit, rebuilt: ['T-002'], tip: box.git('rev-parse', 'lemnos/integration') });
  expect(store.get('T-002').artifacts.filter(({ kind }) => kind === 'git')).toMatchObject([{ ref: dropped.tip }]);
  expect(store.get('T-001')).toMatchObject({
    blocked: true,
    stage: 'implementation',
    blocker: expect.stringContaining(commit.slice(0, 12)),
  });
  expect(box.read('.plan/10-part-1.md')).not.toContain('[x]');
  await box.lemnos('fleet', 'run');
  await box.lemnos('accept', 'T-003');
  expect(filesOn(box)).toEqual(['loginT-002.js', 'loginT-003.js']);

  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '--quiet', '--prune=now');
  await box.lemnos('accept', 'T-001');
  expect(landed(box)).toEqual(['feat(T-002): Part 2', 'feat(T-003): Part 3', 'feat(T-001): Part 1']);
  expect([agent.calls().length, leftovers(box)]).toEqual([turns, []]);
});

test('a ticket that others depend on, conflict without or fail without is not dropped', async () => {
  const script = { 'T-003 implement': { run: 'echo more >> loginT-002.js' } };
  const { box, store } = await fleetProject([{}, { after: [1] }, {}], script, { settings });
  for (const id of ['T-001', 'T-002', 'T-003']) await box.lemnos('fleet', 'dispatch', id);
  box.configure({ verify: ['grep -q more loginT-002.js'] });

  expect(await refusal(box, 'fleet', 'drop', 'T-001')).toContain('Drop T-002 first');
  expect(await refusal(box, 'fleet', 'drop', 'T-002')).toContain('T-003 conflicts in loginT-002.js');
  expect(await refusal(box, 'fleet', 'drop', 'T-003')).toContain('the rest fails `grep -q more');
  expect([store.all().map(({ status }) => status), leftovers(box)]).toEqual([['done', 'done', 'done'], []]);
  await box.lemnos('fleet', 'accept');
  expect(await refusal(box, 'fleet', 'drop', 'T-003')).toContain('git revert');
});
