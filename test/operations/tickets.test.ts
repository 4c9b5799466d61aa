import { describe, expect, test } from 'vitest';
import { STAGES } from '../../lib/tickets/stages.ts';
import { actions, FOLDER, shop, ticketText } from '../tickets/support.ts';

/** A shop whose tickets have the given front matter lines. */
const shopWith = (tickets) =>
  shop(
    Object.fromEntries(
      Object.entries(tickets).map(([id, lines]) => [
        `${FOLDER}/${id}.md`,
        ticketText(id, lines && `${lines.replaceAll('; ', '\n')}\n`),
      ]),
    ),
  );

test('each change leaves its history string', async () => {
  const { call, on } = shop();
  await call('create', { title: 'A', model: 'p/m#fast', labels: ['x'] });
  await on('T-001', 'update', { model: null, labels: null, priority: 'High', unknown: 1 });
  expect(await call('plan_sprint', { ticket_ids: ['T-001'], goal: 'Ship' })).toMatchObject({
    id: 'S-01',
    goal: 'Ship',
  });
  await call('claim', { role: 'developer' });
  await on('T-001', 'release');
  await on('T-001', 'set_blocked', { blocker: 'no key', by: 'ada' });
  await on('T-001', 'clear_blocked');
  await on('T-001', 'add_comment', { comment: 'Hi', by: 'bo' });
  await on('T-001', 'add_artifact', { kind: 'url', ref: 'u' });
  await on('T-001', 'remove_artifact', { index: 0 });
  await on('T-001', 'add_todo', { text: 'one' });
  expect((await on('T-001', 'toggle_todo', { index: 0 })).todos).toEqual([{ text: 'one', done: true }]);
  await on('T-001', 'remove_todo', { index: 0 });
  expect((await call('close_sprint', { sprint_id: 'S-01' })).returned_to_backlog).toEqual(['T-001']);
  await on('T-001', 'archive');

  const ticket = await on('t-001', 'get');
  expect(actions(ticket).join(' | ')).toBe(
    'created | updated:model,priority,labels | planned into S-01 | claimed by developer | released by ? | ' +
      'blocked:no key | unblocked | artifact:url:u | artifact removed:url:u | todo_added:one | todo_toggled:0 | ' +
      'todo_removed:one | returned from S-01 | archived',
  );
  expect(ticket).toMatchObject({ model: null, labels: [], priority: 'high', sprint: null, archived: true });
  expect([ticket.history[5].by, ticket.comments[0].by]).toEqual(['ada', 'bo']);
  expect(await call('list')).toEqual([]);
});

test.each([
  ['advance', 'A', {}, 'only from in-review or done'],
  ['advance', 'B', {}, 'has no stage'],
  ['pass_stage', 'Z', { reason: 'x' }, 'the last stage'],
  ['send_back', 'A', { reason: 'x' }, 'the first stage'],
  ['send_back', 'Z', { reason: ' ' }, 'must not be blank'],
  ['release', 'A', {}, 'only from sprint-backlog or in-progress'],
  ['set_blocked', 'Z', { blocker: 'x' }, 'is done'],
  ['toggle_todo', 'A', { index: 0 }, 'has 0 todos'],
  ['update', 'A', { depends_on: ['B'] }, 'A → B → A'],
  ['update', 'A', { depends_on: ['Q'] }, 'no ticket Q'],
  ['plan_sprint', 'A', { ticket_ids: ['A', 'Q'] }, 'no ticket Q'],
])('%s refuses %s %j, and changes nothing', async (verb, id, input, cause) => {
  const { box, on } = shopWith({
    A: 'stage: requirements',
    B: 'depends_on: [A]',
    Z: 'stage: test-requirements; status: done',
  });
  await expect(on(id, verb, input)).rejects.toThrow(cause);
  expect(box.git('status', '--short', '--', ':!*.lock')).toBe('');
});

test('claims go by priority, age and id, past whatever is held up', async () => {
  const planned = (lines) => `status: sprint-backlog; ${lines}`;
  const { call, on } = shopWith({
    A: planned('created_at: 2026-01-01T10:00:00Z'),
    B: planned('created_at: 2026-01-01T11:00:00+02:00'),
    C: planned('priority: high'),
    D: planned('priority: critical; blocked: true'),
    E: planned('priority: critical; depends_on: [A]'),
    F: planned('role: tester'),
  });
  const next = async () => (await call('claim', { role: 'developer' }))?.id;
  expect([await next(), await next(), await next(), await next()]).toEqual(['C', 'B', 'A', undefined]);
  await on('A', 'update', { status: 'done' });
  await on('A', 'archive');
  expect(await next()).toBe('E');
  expect(await on('D', 'update', { status: 'done' })).toMatchObject({ blocked: false, blocker: null });
});

test('a new sprint never takes the id of an old one', async () => {
  const { call } = shop();
  await call('plan_sprint', { sprint_id: 'S-01' });
  expect((await call('plan_sprint')).id).toBe('S-02');
});

describe('stages', () => {
  test('a ticket walks all ten, ready at each, and the doctor finds no fault with that', async () => {
    const { call, on, kinds } = shopWith({ A: 'stage: requirements; sprint: S-01' });
    const roles = [];
    for (const stage of STAGES.slice(1)) {
      await on('A', 'update', { status: 'in-review', assignee: 'ada' });
      const ticket = await on('A', 'advance');
      expect(ticket).toMatchObject({ stage, status: 'product-backlog', assignee: null, sprint: 'S-01' });
      expect(await kinds()).toEqual({ A: 'READY' });
      roles.push(ticket.role);
    }
    expect(roles).toEqual(['architect', 'architect', 'developer', 'developer', ...Array(5).fill('tester')]);
    expect((await call('doctor')).inconsistencies).toEqual([]);
    expect((await call('traceability')).matrix).toMatchObject([{ self_verified: true, via: 'journey' }]);
  });

  test.each([
    ['send_back', 'test-implementation', 'sent back from test-design: why', 'sent back to test-implementation: why'],
    ['report_horizontal', 'design', 'reported from test-design: why', 'reported to design: why'],
    ['pass_stage', 'test-architecture', null, 'stage 7 passed: why'],
  ])('%s leads to %s', async (verb, stage, blocker, action) => {
    const ticket = await shopWith({ A: 'stage: test-design; status: done' }).on('A', verb, { reason: 'why' });
    expect(ticket).toMatchObject({ stage, blocker, blocked: blocker !== null, history: [{ action }] });
  });

  test('a clarification reopens its originator, until the fourth needs a person', async () => {
    const { on } = shopWith({
      A: 'stage: design; epic: e; status: done',
      B: 'stage: implementation; epic: e',
      C: 'stage: design',
    });
    const ask = (id) => on(id, 'send_back', { reason: 'Clarification: which?' });
    expect(await ask('B')).toMatchObject({
      stage: 'implementation',
      blocked: false,
      history: [{ action: 'clarification to design (A): which?' }],
    });
    expect(await on('A', 'get')).toMatchObject({
      status: 'product-backlog',
      history: [{ action: 'clarification from implementation (B): which?' }],
    });
    expect([(await ask('B')).blocked, (await ask('B')).blocked, (await ask('B')).blocked]).toEqual([
      false,
      false,
      true,
    ]);
    expect(actions(await ask('C'))).toEqual(['clarification escalated to NEEDS-HUMAN (no originator): which?']);
  });
});

test('readiness lists what needs attention first, and sees into the archive', async () => {
  const { call, on } = shopWith({
    A: 'stage: design; epic: e; status: done',
    B: 'stage: implementation; epic: e',
    C: 'stage: test-design; epic: e; status: done; updated_at: 2020-01-01T00:00:00Z',
    D: 'stage: implementation; epic: E',
    E: 'stage: requirements; blocked: true',
    F: 'stage: requirements; status: in-review',
    G: 'stage: requirements; status: paused',
    H: 'stage: requirements; depends_on: [gone]',
    I: '',
    J: 'stage: implementation',
    K: 'stage: design; epic: k',
    L: 'stage: implementation; epic: k',
  });
  await on('A', 'archive');
  expect((await call('readiness')).map(({ id, kind }) => `${id} ${kind}`).join(', ')).toBe(
    'C STALE, E BLOCKED, D WAIT_UPSTREAM, H WAIT_UPSTREAM, L WAIT_UPSTREAM, F RUNNING, B READY, J READY, K READY, G NOT_APPLICABLE, I NOT_APPLICABLE',
  );
});

test('traceability pairs testers with their epics, and names the orphans', async () => {
  const trace = await shopWith({
    A: '',
    B: 'role: tester; epic: A',
    C: 'role: pm',
    D: 'role: tester; epic: label',
  }).call('traceability');
  expect(trace).toMatchObject({ ticket_count: 4, orphan_definitions: ['C'], orphan_verifications: ['D'] });
  expect(trace.matrix.slice(0, 2)).toMatchObject([
    { links: ['B'], verified_by: ['B'] },
    { verifies: 'A', via: 'epic:A' },
  ]);
});

test('the board pages show text as text, and replace only themselves', async () => {
  const { box, call } = shop({ 'mine/board.md': 'My own' });
  await call('create', { title: '<script>{{x}}</script>', story_points: 3 });
  await call('plan_sprint', { ticket_ids: ['T-001'], goal: 'Ship it' });
  await call('board', { out: 'site' });
  expect(Object.keys(await call('board', { out: 'site' }))).toHaveLength(6);
  expect(box.read('site/board.html')).toContain('&lt;script&gt;{{x}}&lt;/script&gt;');
  expect(box.read('site/board.md')).toMatch(
    /Ship it\n\n0 of 3 points.*## sprint-backlog \(1\)\n\n- \*\*T-001\*\* \\<script/s,
  );
  await expect(call('board', { out: 'mine' })).rejects.toThrow('was not written by Lemnos');
});

test('the command line takes lists and switches as people type them', async () => {
  const { box } = shopWith({ A: 'blocked: true', B: '' });
  const created = await box.json(
    'ticket',
    'create',
    '--title',
    'C',
    '--depends-on',
    'A,B',
    '--acceptance-criteria',
    'a, b',
    'c',
  );
  expect(created).toMatchObject({ depends_on: ['A', 'B'], acceptance_criteria: ['a, b', 'c'] });
  expect(await box.json('ticket', 'list', '--blocked', 'false')).toMatchObject([{ id: 'B' }, { id: 'T-001' }]);
  expect((await box.lemnos('ticket', 'list', '--blocked')).stdout).toBe(
    'ID  STATUS                   PRIORITY  ROLE       STAGE  SPRINT  TITLE\n' +
      'A   product-backlog BLOCKED  medium    developer  -      -       Ticket A',
  );
  expect((await box.lemnos('ticket', 'get', 'T-001')).stdout).toContain('Acceptance criteria\n  - a, b\n  - c');
  expect(await box.json('ticket', 'clear_blocked', 'A')).toMatchObject({ blocked: false });
  expect((await box.lemnos('ticket', 'board', '--out', 'site')).stderr).toContain('board.html');
  expect(await box.lemnos('ticket', 'get', 'Q')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no ticket Q'),
  });
});
