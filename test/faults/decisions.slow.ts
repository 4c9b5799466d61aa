// A person's command takes a moment, so a random kill would miss it. These kill it before each of its writes.

import { expect, test } from 'vitest';
import { listJobRecords } from '../../lib/fleet/job/records.ts';
import { createLemnos } from '../../lib/index.ts';
import { fleetProject } from '../fleet/fixture.ts';
import { filesOn, landed, leftovers } from '../support/fleet.ts';
import { killsAtEachWrite } from '../support/kills.ts';
import { codeReview } from '../support/replies.ts';

const settings = { review: { maxRefinements: 0, proof: 'off' } };

test('the next undo finishes one that was killed, and the run can still be brought back', async () => {
  const run = 'printf "\\0new" > tool; chmod +x tool; rm link; ln -s tool link; rm -r folder; echo 1 > folder';
  const files = { tool: '\0old', link: 'a file\n', 'folder/x': 'x' };
  const { box, store } = await fleetProject([{}], { implement: { run } }, { files, settings });
  box.commit('Tickets');
  const lemnos = createLemnos({ directory: box.root });
  const state = () => {
    box.git('add', '--all', '--', '.', ':!.opencode');
    return [box.git('ls-files', '--stage'), store.get('T-001').status];
  };
  const before = state();
  await box.lemnos('orch', '10');
  const after = state();
  expect(after[1]).toBe('done');

  for await (const kill of killsAtEachWrite(box, 'undo')) {
    const undo = async () => (await lemnos.undo()).outcome;
    if (`${state()[0]}` !== `${after[0]}`) expect((await lemnos.status()).tasks[0].state, kill).not.toBe('done');
    expect([await undo(), state()], kill).toEqual(['undone', before]);
    expect([await undo(), state()], kill).toEqual(['restored', after]);
  }
});

test('the next drop finishes one that was killed, and until then accept does not take the ticket', async () => {
  const script = { 'T-003 review-code': codeReview(60) };
  const { box, store } = await fleetProject([{}, {}, { after: [2] }], script, { settings });
  for (const id of ['T-001', 'T-002', 'T-003']) await box.lemnos('fleet', 'dispatch', id);
  const links = (id) => store.get(id).artifacts.flatMap(({ kind, ref }) => (kind === 'git' ? ref : []));

  for await (const kill of killsAtEachWrite(box, 'fleet', 'drop', 'T-001')) {
    if (store.get('T-001').blocked)
      expect((await box.lemnos('fleet', 'accept')).stderr, kill).toContain('lemnos fleet drop T-001');
    expect(await box.lemnos('fleet', 'drop', 'T-001'), kill).toMatchObject({ exitCode: 0 });

    const tip = box.git('rev-parse', 'lemnos/integration');
    const [dropped, blocked] = leftovers(box);
    expect([landed(box), links('T-001'), links('T-002')], kill).toEqual([['feat(T-002): Part 2'], [], [tip]]);
    expect([filesOn(box, dropped), filesOn(box, blocked), box.git('rev-parse', `${blocked}^`)], kill).toEqual([
      ['loginT-001.js'],
      ['loginT-002.js', 'loginT-003.js'],
      tip,
    ]);
  }
});

test('the next accept finishes one that was killed, and the ticket lands once', async () => {
  const { box, store } = await fleetProject([{}], { 'review-code': codeReview(60) }, { settings });
  await box.lemnos('fleet', 'run');

  for await (const kill of killsAtEachWrite(box, 'accept', 'T-001')) {
    await box.lemnos('accept', 'T-001');
    const [{ state }] = listJobRecords(box.root);
    expect([landed(box), store.get('T-001').status, state], kill).toEqual([['feat(T-001): Part 1'], 'done', 'MERGED']);
  }
});
