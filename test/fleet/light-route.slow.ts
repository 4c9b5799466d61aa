import { expect, test } from 'vitest';
import { landed } from '../support/fleet.ts';
import { closing } from '../support/orch.ts';
import { codeReview, decomposition, proposedTask } from '../support/replies.ts';
import { fleetProject } from './fixture.ts';

const small = (title, fields = {}) => proposedTask(title, { size: 'small', ...fields });
const confirming = (score = 95) =>
  codeReview(score, [], [], { requirements: [{ id: 'R1', met: true, evidence: 'Seen.' }] });
const BUILT = ['implement', 'review-code'];
const PLANNED = ['architecture', 'plan', 'review-plan', ...BUILT];

test('three small tasks take nine turns from a goal, and their history says why', async () => {
  const proven = { write: { 'fix{ticket}.txt': '1\n', 'test/{ticket}.test.sh': 'test -f fix{ticket}.txt\n' } };
  const { box, agent, store, history } = await fleetProject(
    [],
    {
      decompose: decomposition(['A', 'B', 'C'].map((title) => small(title))),
      implement: proven,
      'review-code': confirming(),
    },
    {
      files: { 'test/old.test.sh': 'true\n' },
      settings: { verify: ['for t in test/*.sh; do sh "$t" || exit 1; done'] },
    },
  );
  const { outcome, jobs } = await box.json('auto', 'Fix three typos');

  expect([outcome, agent.steps().length, landed(box).length]).toEqual(['passed', 9, 3]);
  expect(jobs.map(({ evidence }) => evidence.level)).toEqual(['proven', 'proven', 'proven']);
  expect(history('T-002')).toContain('stage 3 passed: skipped, because the task is small and low-risk');
  expect(store.get('T-002').comments.map(({ text }) => text)).toContain(
    'review: PASS - The code review confirmed every requirement.',
  );
});

test('a task gets the turns that it turns out to need', async () => {
  const { box, steps } = await fleetProject(
    [],
    {
      decompose: decomposition([
        small('Falls short'),
        small('Too large'),
        small('Risky', { risk: 'medium' }),
        small('Half confirmed', { requirements: ['One', 'Two'] }),
        small('More criteria'),
      ]),
      'review-code': confirming(),
      'T-002 review-code': [confirming(60), confirming()],
      'T-003 implement': [
        closing({ status: 'plan-wrong', summary: 'It needs a schema.' }),
        { write: { 'b.js': '1\n' } },
      ],
    },
    { settings: { review: { maxRefinements: 0 } } },
  );
  await box.lemnos('feature', 'Five things');
  await box.lemnos('decompose');
  await box.lemnos('to-tickets', '100');
  await box.lemnos('ticket', 'update', 'T-006', '--acceptance-criteria', 'It is also fast');

  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
  expect(['T-002', 'T-003', 'T-004', 'T-005', 'T-006'].map(steps)).toEqual([
    [...BUILT, ...PLANNED],
    ['implement', ...PLANNED],
    PLANNED,
    [...BUILT, 'review-stage'],
    [...BUILT, 'review-stage'],
  ]);
});
