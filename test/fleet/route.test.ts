import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decide } from '../../lib/fleet/job/moves.ts';
import { filesOn, landed } from '../support/fleet.ts';
import { planReview, verdict } from '../support/replies.ts';
import { fleetProject } from './fixture.ts';

test('a ticket walks all ten stages', async () => {
  const { box, agent, store, history, steps } = await fleetProject([], {
    stage: [{ reply: '# Needs\n\nR1.' }, { reply: '# System\n\nS1.' }, { write: { 'login.test.js': 'test' } }],
  });
  await box.lemnos(
    'ticket',
    'create',
    '--title',
    'Login',
    '--stage',
    'requirements',
    '--model',
    'acme/own',
    '--acceptance-criteria',
    'Locks out, e.g. after 3 tries',
  );
  box.configure({ tiers: { high: 'acme/big' } });

  expect((await box.json('fleet', 'run')).outcome).toBe('passed');

  const judged = ['stage', 'review-stage'];
  expect(steps('T-001')).toEqual([
    ...judged,
    ...judged,
    'architecture',
    'plan',
    'review-plan',
    'implement',
    'review-code',
    ...Array(5).fill(judged).flat(),
  ]);
  expect(history('T-001').filter((action) => action.startsWith('advanced'))).toHaveLength(9);
  expect(store.get('T-001')).toMatchObject({ status: 'done', stage: 'test-requirements' });
  expect(agent.calls('stage').map(({ agent }) => agent)).toEqual([
    'project-manager',
    'architect',
    ...Array(5).fill('tester'),
  ]);
  expect(new Set(agent.calls().map(({ model }) => model))).toEqual(new Set(['acme/own']));
  expect(agent.calls('plan')[0].prompt).toMatch(/R1\..*S1\./s);
  expect(agent.calls('stage')[4].prompt).toMatch(/<skill>.*<architecture path=.*these files.*`login.test.js`/s);
  expect(box.list('.plan')).toEqual([
    'T-001-login.md',
    'arch_T-001-login.md',
    'requirements_T-001-login.md',
    'system_T-001-login.md',
  ]);
  expect(filesOn(box)).toEqual(['login.test.js', 'loginT-001.js']);
});

test('a failed verdict sends the ticket back with its reason, and an unclear one is asked again', async () => {
  const { box, agent, history, steps } = await fleetProject([{ planned: false }], {
    'review-stage': [verdict('FAIL', 'No lockout'), verdict('unclear', 'Hmm'), verdict()],
  });
  expect((await box.json('fleet', 'run')).outcome).toBe('passed');
  expect(steps('T-001').slice(3)).toEqual([
    'implement',
    'review-code',
    'review-stage',
    'fix',
    'review-code',
    'review-stage',
    'review-stage',
  ]);
  expect(agent.calls('fix')[0].prompt).toContain('No lockout');
  expect(history('T-001')).toEqual(
    expect.arrayContaining([
      'sent back to implementation: No lockout',
      'review doubt retry (1/1) for stage test-requirements: Hmm',
    ]),
  );
  expect((await box.json('to-tickets', '.task/10-part-1.md')).tickets).toMatchObject([{ status: 'done', stale: null }]);
});

test('a cap blocks its own ticket and its dependents wait, while others land', async () => {
  const { box, store, history, steps } = await fleetProject([{}, { after: [1] }, { planned: false }, {}], {
    'T-001 review-stage': verdict('FAIL', 'Still wrong'),
    'review-plan': planReview(50),
  });
  const { exitCode, stdout } = await box.lemnos('fleet', 'run');

  expect([exitCode, landed(box), steps('T-002')]).toEqual([3, ['feat(T-004): Part 4'], []]);
  expect(history('T-001').filter((action) => action.startsWith('sent back'))).toHaveLength(3);
  expect(store.get('T-001').blocker).toMatch(/^NEEDS-HUMAN: test-requirements failed after 3 send-backs: Still wrong/);
  expect(store.get('T-003')).toMatchObject({
    stage: 'architecture',
    blocker: expect.stringContaining('The plan fell short'),
  });
  expect(stdout).toContain('T-002 is WAIT_UPSTREAM: depends on T-001');
});

test('a failed verdict is not asked for again while the tree is unchanged', async () => {
  const { box, store, steps } = await fleetProject([{}], {
    'review-stage': [verdict('FAIL', 'No lockout'), verdict()],
    fix: { reply: 'It is right as it is.\n\n```json\n{ "status": "no-change", "summary": "It locks out." }\n```' },
  });
  box.configure({ fleet: { enabled: true, maxSendBacks: 1 } });
  await box.lemnos('fleet', 'run');

  expect([landed(box), steps('T-001').filter((step) => step === 'review-stage')]).toEqual([[], ['review-stage']]);
  expect(store.get('T-001').blocker).toContain('failed after 1 send-backs: No lockout');
});

test('dispatch runs one ticket, with or without a stage, and refuses what it cannot', async () => {
  const { box, store, steps } = await fleetProject([{}, { after: [1] }]);
  await box.lemnos('ticket', 'create', '--title', 'Typo', '--type', 'bug');

  expect(await box.json('fleet', 'dispatch', 'T-003')).toMatchObject({ ticket_id: 'T-003', outcome: 'passed' });

  expect([landed(box), steps('T-003'), store.get('T-003').stage]).toEqual([
    ['fix(T-003): Typo'],
    ['implement', 'review-code'],
    null,
  ]);
  expect(await box.lemnos('fleet', 'dispatch', 'T-003')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('is done'),
  });
  expect(await box.lemnos('fleet', 'dispatch', 'T-002')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('depends on T-001'),
  });
});

test.each([
  ['test-design', { fault: 'document' }, 'design'],
  ['test-design', {}, 'implementation'],
  ['system', {}, 'requirements'],
  ['requirements', {}, 'requirements'],
])('a FAIL at %s %j goes back to %s', (from, fault, to) => {
  expect(
    decide({ id: 'T-1', stage: from, route: 'full' }, from, { verdict: 'FAIL', reason: '', ...fault }, [], 3),
  ).toEqual({ kind: 'back', to });
});

test('a second unclear verdict blocks', () => {
  expect(
    decide({ stage: 'system' }, 'system', { verdict: 'UNCLEAR', reason: '' }, [{ step: { kind: 'again' } }], 3).kind,
  ).toBe('block');
});

test("a ticket's own sections and people's comments reach the coder and the reviewers", async () => {
  const { box, agent, store } = await fleetProject([{}]);
  await box.lemnos('ticket', 'add-comment', 'T-001', '--comment', 'Use the old table');
  appendFileSync(store.folder.path('T-001.md'), '\n## Steps to reproduce\n\nClick twice.\n');
  await box.lemnos('fleet', 'run');
  expect(agent.calls().map(({ prompt }) => /Click twice.*Use the old table/s.test(prompt))).toEqual([true, true, true]);
});
