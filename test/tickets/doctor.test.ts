import { expect, test } from 'vitest';
import { actions, FOLDER, shop, ticketText } from './support.ts';

test('it fails until --fix has repaired what is safe', async () => {
  const { box } = shop({ [`${FOLDER}/T-004.md`]: ticketText('T-004', 'status: done\nblocked: true\n') });
  const before = await box.lemnos('ticket', 'doctor');
  expect(before).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/done, yet blocked.*counter T is below 4/s),
  });
  expect(await box.lemnos('ticket', 'doctor', '--fix')).toMatchObject({ exitCode: 0 });
  expect(JSON.parse(box.read(`${FOLDER}/_meta.json`)).seq).toEqual({ T: 4 });
});

test('it names what only a person can repair', async () => {
  const body = '## Artifacts\n{"kind":"file","ref":"gone.md"}\n{"kind":"file","ref":"src/*.ts"}\n{oops\n';
  const { call } = shop({
    [`${FOLDER}/A.md`]: ticketText('A', 'status: doing\ncreated_at: Soon\ndepends_on: [A, Q]\n', body),
    [`${FOLDER}/b.md`]: ticketText('B', 'sprint: S-09\n'),
    [`${FOLDER}/C.md`]: 'no front matter',
  });
  const { inconsistencies, warnings } = await call('doctor', { fix: true });
  const causes = [
    '{oops',
    'not a timestamp',
    'depends on Q',
    'gone.md',
    'unknown status',
    'A → A',
    'yet in sprint',
    'C.md',
    'B.md',
  ];
  expect(inconsistencies).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(warnings).toEqual(['B: sprint S-09 was never planned.']);
});

test.each(['merge', 'diff3'])('it separates two tickets that a git merge gave one id (%s markers)', async (style) => {
  const { box, call } = shop();
  await call('create', { title: 'Base' });
  box.commit('Base');
  box.git('switch', '--quiet', '--create', 'other');
  await call('create', { title: 'Theirs', description: 'Their words' });
  await call('create', { title: 'After theirs', depends_on: ['T-002'] });
  box.commit('Theirs');
  box.git('switch', '--quiet', 'main');
  await call('create', { title: 'Ours' });
  box.commit('Ours');
  expect(() => box.git('-c', `merge.conflictStyle=${style}`, 'merge', 'other')).toThrow('CONFLICT');

  expect((await call('doctor', { fix: true })).inconsistencies).toContainEqual(expect.stringContaining('--renumber'));
  const repaired = await call('doctor', { fix: true, renumber: true });
  expect(repaired).toMatchObject({ ok: true, fixed: [expect.stringMatching(/now T-004.*T-003\.md/)] });
  const tickets = await call('list');
  expect(tickets.map(({ title }) => title)).toEqual(['Base', 'Ours', 'After theirs', 'Theirs']);
  expect([tickets[3].description, actions(tickets[3])]).toEqual(['Their words', ['created', 'renumbered from T-002']]);
});

test('it renumbers the copy of a ticket, and not the original', async () => {
  const { box, call } = shop({
    [`${FOLDER}/T-001.md`]: ticketText('T-001'),
    [`${FOLDER}/T-001 copy.md`]: ticketText('T-001', 'epic: copy\n'),
  });
  expect((await call('doctor', { renumber: true })).ok).toBe(true);
  expect(await call('list')).toMatchObject([
    { id: 'T-001', epic: null },
    { id: 'T-002', epic: 'copy' },
  ]);
  expect(box.exists(`${FOLDER}/T-001 copy.md`)).toBe(false);
});
