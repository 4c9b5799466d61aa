import { expect, test } from 'vitest';
import { formatPlan } from '../../../lib/documents/plan.ts';
import { actions, PLAN, shop, taskText } from '../support.ts';

const [CART, PAY, FEATURE] = ['.task/100_1_10-cart.md', '.task/100_1_20-pay.md', '.feature/100-checkout.md'];
const [CART_PLAN, CART_ARCHITECTURE] = ['.plan/100_1_10-cart.md', '.plan/arch_100_1_10-cart.md'];
const checkout = (files = {}) =>
  shop({
    [FEATURE]: '# Feature: Checkout\n\n## Requirements\n\n- People can buy\n',
    [CART]: taskText('Cart', { fields: '**Priority:** high', requirements: ['Adds', 'Removes'] }),
    [PAY]: taskText('Pay', { dependencies: '- cart\n- A contract with the bank' }),
    [CART_PLAN]: PLAN,
    [CART_ARCHITECTURE]: '# Architecture\n',
    ...files,
  });

test('a feature becomes an epic, and its tasks enter the V after what their documents cover', async () => {
  const { map, call, kinds } = checkout();
  expect((await map(FEATURE)).unresolved).toEqual([{ id: 'T-003', dependency: 'A contract with the bank' }]);
  const [epic, cart, pay] = await call('list');
  expect(epic).toMatchObject({ title: 'Checkout', stage: null, acceptance_criteria: ['People can buy'] });
  expect(cart).toMatchObject({
    epic: 'T-001',
    stage: 'implementation',
    role: 'developer',
    route: 'light',
    priority: 'high',
    acceptance_criteria: ['Adds', 'Removes'],
    todos: [
      { text: 'Add the table', done: false },
      { text: 'Name it', done: true },
    ],
  });
  expect(cart.artifacts.map(({ ref }) => ref)).toEqual([CART, CART_ARCHITECTURE, CART_PLAN, FEATURE]);
  expect(actions(cart).slice(-4)).toEqual(
    [CART, CART, CART_ARCHITECTURE, CART_PLAN].map((file, index) => `stage ${index + 1} passed: covered by ${file}`),
  );
  expect(pay).toMatchObject({ stage: 'architecture', role: 'architect', depends_on: ['T-002'] });
  expect(await kinds()).toEqual({ 'T-001': 'NOT_APPLICABLE', 'T-002': 'READY', 'T-003': 'WAIT_UPSTREAM' });
});

test('an epic is done exactly while its children are', async () => {
  const { map, on } = checkout();
  await map(FEATURE);
  const epicAfter = async (id, status) =>
    on(id, 'update', { status }).then(async () => (await on('T-001', 'get')).status);
  expect(await epicAfter('T-002', 'done')).toBe('product-backlog');
  expect(await epicAfter('T-003', 'done')).toBe('done');
  expect(await epicAfter('T-002', 'in-progress')).toBe('product-backlog');
});

test.each([
  [false, 'test-requirements', 4],
  [true, 'test-implementation', 0],
])('with full %s, implementation leads to %s', async (full, stage, skipped) => {
  const { map, on, kinds } = checkout();
  await map(CART_PLAN, { full });
  await on('T-001', 'update', { status: 'in-review' });
  const ticket = await on('T-001', 'advance');
  expect(ticket.stage).toBe(stage);
  expect(actions(ticket).filter((action) => action.endsWith('passed: skipped on the light route'))).toHaveLength(
    skipped,
  );
  expect(await kinds()).toEqual({ 'T-001': 'READY' });
});

test('a plan that fell short covers nothing, unless forced', async () => {
  const { map } = checkout({ [CART_PLAN]: formatPlan(PLAN, { score: 70, outcome: 'below-threshold', issues: [] }) });
  expect(await map('cart')).toMatchObject({
    tickets: [{ stage: 'design' }],
    warnings: [expect.stringContaining('--force')],
  });
  expect(await map('cart', { force: true })).toMatchObject({ tickets: [{ id: 'T-001', stage: 'implementation' }] });
});

test("a second run follows the documents, and keeps progress and a person's edits", async () => {
  const { box, map, on } = checkout();
  await map(FEATURE);
  await on('T-002', 'update', {
    title: 'My cart',
    status: 'in-progress',
    acceptance_criteria: ['Adds', 'Removes', 'Mine'],
  });
  await on('T-002', 'toggle_todo', { index: 0 });
  box.commit('Tickets');
  await map(FEATURE);
  expect(box.git('status', '--short')).toBe('');

  box.write({
    [CART]: taskText('Basket', { requirements: ['Adds', 'Empties'] }),
    [PAY]: taskText('Pay', { dependencies: '- cart\n- tax' }),
    '.task/100_1_30-tax.md': taskText('Tax'),
  });
  const { tickets, warnings } = await map(FEATURE);
  expect(tickets.map(({ change }) => change)).toEqual(['updated', 'updated', 'updated', 'created']);
  expect(tickets[2].depends_on).toEqual(['T-002', 'T-004']);
  expect(warnings).toEqual([expect.stringContaining('keeps its own title')]);
  expect(await on('T-002', 'get')).toMatchObject({
    title: 'My cart',
    status: 'in-progress',
    priority: 'medium',
    acceptance_criteria: ['Adds', 'Empties', 'Mine'],
    todos: [{ done: true }, { done: true }],
  });
});

test('a changed plan makes the ticket stale until it is started again, and a tick does not', async () => {
  const { box, map, on, kinds } = checkout();
  const kindWith = async (plan) => {
    box.write({ [CART_PLAN]: plan });
    await map(CART);
    return (await kinds())['T-001'];
  };
  expect(await kindWith(PLAN)).toBe('READY');
  expect(await kindWith(PLAN.replace('[ ]', '[x]'))).toBe('READY');
  expect(await kindWith(PLAN.replace('a table', 'a queue'))).toBe('STALE');
  expect((await on('T-001', 'update', { status: 'in-progress' })).stale).toBeNull();
});

test('a ticket that was sent back stays where it was sent', async () => {
  const { map, on } = checkout();
  await map(CART);
  await on('T-001', 'send_back', { reason: 'The plan is wrong' });
  await on('T-001', 'clear_blocked');
  expect((await map(CART)).tickets).toMatchObject([{ stage: 'design', change: 'unchanged' }]);
});

test('a dry run shows the tickets and the missing dependencies, and writes nothing', async () => {
  const { box } = checkout();
  const { stdout, exitCode } = await box.lemnos('to-tickets', PAY, '--dry-run');
  expect(stdout).toMatch(/T-001 +created +architecture.*cart\.md \(it has no ticket\).*nothing was written/s);
  expect([exitCode, box.exists('.opencode')]).toEqual([0, false]);
});
