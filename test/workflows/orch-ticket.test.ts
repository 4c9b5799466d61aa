import { expect, test } from 'vitest';
import { createLemnos } from '../../lib/index.ts';
import { fleetProject } from '../fleet/fixture.ts';
import { landed } from '../support/fleet.ts';
import { SHORT } from './undo-fixture.ts';

const settings = { review: { maxRefinements: 0, proof: 'off' } };

test("a pass closes the task's ticket, and the fleet builds on the work only once it is committed", async () => {
  const { box, store, steps } = await fleetProject([{}, { after: [1] }], {}, { settings });

  expect((await box.json('orch', '10')).notes).toContain(
    'Ticket T-001 is done. Commit the work before a fleet builds on it.',
  );
  expect(store.get('T-001').status).toBe('done');

  expect(await box.lemnos('fleet', 'run')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('T-002 would be built without T-001, whose work is not committed'),
  });
  expect(steps('T-002')).toEqual([]);

  box.commit('Part 1');
  await box.lemnos('fleet', 'run');
  expect(landed(box)).toEqual(['feat(T-002): Part 2']);
});

test('the ticket follows an acceptance, its undo, and the undo of that', async () => {
  const { box, store } = await fleetProject([{}], { 'review-code': SHORT }, { settings });
  const lemnos = createLemnos({ directory: box.root });
  const standing = async () => [(await lemnos.status()).tasks[0].state, store.get('T-001').status];

  await box.lemnos('orch', '10');
  expect(await standing()).toEqual(['code-short', 'product-backlog']);
  await box.lemnos('accept');
  expect(await standing()).toEqual(['accepted', 'done']);
  expect((await box.lemnos('undo')).stdout).toContain('Ticket T-001 is open again.');
  expect(await standing()).toEqual(['planned', 'product-backlog']);
  await box.lemnos('undo');
  expect(await standing()).toEqual(['accepted', 'done']);
});

test('a claimed ticket stays with whoever claimed it', async () => {
  const { box, store } = await fleetProject([{}], {}, { settings });
  await store.edit('T-001', (ticket) => Object.assign(ticket, { status: 'in-progress', assignee: 'kim' }));
  await box.lemnos('orch', '10');
  expect(store.get('T-001')).toMatchObject({ status: 'in-progress', assignee: 'kim' });
});
