// Each run ends between a step's effect and the journal line that records it, and is then resumed.
import { expect, onTestFinished, test, vi } from 'vitest';
import { openProject } from '../../lib/base/project.ts';
import { createLemnos } from '../../lib/index.ts';
import { Journal } from '../../lib/runs/journal.ts';
import { Stopped } from '../../lib/runs/stop.ts';
import { openStore } from '../../lib/tickets/store.ts';
import { killedAt } from '../contract/journals/resume.ts';
import { fleetProject } from '../fleet/fixture.ts';
import { landed } from '../support/fleet.ts';

const { append } = Journal.prototype;

/** Stops the run in place of writing the first value whose key ends in `key`. Returns whether that has happened. */
function stopBefore(key: string) {
  let hasStopped = false;
  const spy = vi.spyOn(Journal.prototype, 'append').mockImplementation(function (event) {
    if (hasStopped || event.type !== 'value' || !event.key.endsWith(key)) return append.call(this, event);
    hasStopped = true;
    throw new Stopped('stopped', 'Killed.');
  });
  onTestFinished(() => spy.mockRestore());
  return () => hasStopped;
}

test.each([
  ['auto-backlog', 'T-001', 'added'],
  ['auto-backlog', 'T-001', 'linked'],
  ['auto', 'T-002', 'added'],
])('%s: a replan of %s that lost its record "%s" duplicates nothing', async (name, id, key) => {
  const { box, agent, resume } = killedAt(name, { after: `turn-ended replan-${id}/replan` });
  const store = openStore(openProject(box.root));
  const hasStopped = stopBefore(key);
  const forms = () => store.all().filter(({ title }) => title === 'Form');
  expect([(await resume()).outcome, hasStopped(), forms().length]).toEqual(['stopped', true, 1]);

  expect((await resume()).outcome).toBe('passed');

  const { comments, depends_on } = store.get(id);
  expect([forms().length, landed(box).length, agent.calls('replan').length]).toEqual([1, 1, 0]);
  expect([comments.filter(({ text }) => text.startsWith('replaced by')).length, depends_on]).toEqual([
    1,
    [forms()[0].id],
  ]);
});

test('a wave that lost its record plans no second sprint', async () => {
  const { box, store } = await fleetProject([{}]);
  const lemnos = createLemnos({ directory: box.root });
  stopBefore('wave-1');
  expect(await lemnos.call('fleet_waves_start')).toMatchObject({ outcome: 'stopped' });

  await lemnos.resume();

  expect([landed(box).length, store.sprints().map(({ status }) => status)]).toEqual([1, ['closed']]);
});

test("a specification that lost its record is not taken for a person's edit", async () => {
  const { box, store } = await fleetProject([{}], { stage: 'The new text.' }, { full: true });
  await store.edit('T-001', (ticket) => Object.assign(ticket, { stage: 'requirements' }));
  box.write({ '.plan/requirements_10-part-1.md': 'The old text.\n' });
  const lemnos = createLemnos({ directory: box.root });
  stopBefore('1-requirements/saved');
  expect(await lemnos.call('fleet_run')).toMatchObject({ outcome: 'stopped' });

  stopBefore('2-system/saved');
  await lemnos.resume();

  expect(box.read('.plan/requirements_10-part-1.md')).toBe('The new text.\n');
});
