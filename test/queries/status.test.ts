import { expect, test } from 'vitest';
import { featureStanding, taskStanding } from '../../lib/queries/standing.ts';
import { blankTicket } from '../../lib/tickets/ticket.ts';
import { fleetProject } from '../fleet/fixture.ts';

test('status and fleet status agree on blocked, landed and accepted work', async () => {
  const { box } = await fleetProject([{}, {}, {}]);
  await box.lemnos('ticket', 'set-blocked', 'T-002', '--blocker', 'Needs a key');
  await box.lemnos('fleet', 'dispatch', 'T-001');

  const { stdout } = await box.lemnos('status');
  expect(stdout).toMatch(/10 +Part 1 +landed +[^\n]*code \d+.*20 +Part 2 +blocked.*30 +Part 3 +planned/s);
  expect(stdout).toContain('Landed, and not in your branch: 10 (T-001). Next: lemnos fleet accept');
  expect((await box.lemnos('fleet', 'status')).stdout).toMatch(
    /is on.*Ready +T-003.*Blocked +T-002.*not accepted +T-001.*T-002: Needs a key/s,
  );
  expect((await box.lemnos('archive', '10')).stderr).toContain('lemnos fleet accept');

  await box.lemnos('fleet', 'accept');
  expect((await box.json('status')).tasks).toMatchObject([
    { state: 'done', attention: null },
    { state: 'in-progress', attention: 'blocked' },
    { state: 'planned', attention: null },
  ]);
  expect((await box.lemnos('fleet')).stdout.match(/^ {2}\w+(?= +\w)/gm).join('')).toBe(
    '  enable  run  status  stop  accept',
  );
});

const ticket = (fields) => ({ ...blankTicket(), updated_at: '2026-01-02', ...fields });
const passedOn = (startedAt) => ({ startedAt, result: { outcome: 'passed' } });
const ticked = { progress: { done: 2, total: 2 } };

test.each([
  [
    '/orch passed after the ticket was blocked',
    { ticket: ticket({ blocked: true }), orch: passedOn('2026-01-03') },
    'done',
  ],
  [
    'the ticket was blocked after /orch passed',
    { ticket: ticket({ blocked: true }), orch: passedOn('2026-01-01') },
    'blocked',
  ],
  ['its landed ticket was reopened', { ...ticked, ticket: ticket({ artifacts: [{ kind: 'git' }] }) }, 'in-progress'],
  ['its job has a question', { ticket: ticket({ blocked: true }), isWaiting: true }, 'waiting'],
])('a task shows the latest word when %s', (_, facts, shown) => {
  const { state, attention } = taskStanding({ progress: { done: 0, total: 2 }, ...facts });
  expect(attention ?? state).toBe(shown);
});

test.each([
  [['done landed', 'done'], 'landed'],
  [['done landed', 'planned'], 'in-progress'],
  [['done landed', 'in-progress blocked'], 'blocked'],
  [['in-progress blocked', 'in-progress waiting'], 'waiting'],
  [['accepted', 'done'], 'done'],
])('a feature whose tasks are %j is %s', (tasks, shown) => {
  const standings = tasks.map((words) => words.split(' ')).map(([state, attention]) => ({ state, attention }));
  const { state, attention } = featureStanding(standings, false);
  expect(attention ?? state).toBe(shown);
});
