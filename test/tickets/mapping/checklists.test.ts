import { describe, expect, test } from 'vitest';
import { readChecklist } from '../../../lib/documents/checklist.ts';
import { Documents } from '../../../lib/documents/documents.ts';
import { Markdown } from '../../../lib/documents/markdown.ts';
import { outlineChecklist } from '../../../lib/tickets/mapping/from-checklist.ts';
import { shop } from '../support.ts';

const nowhere = new Documents('/nonexistent');
const read = (text, file = 'tasks.md') => outlineChecklist(nowhere, file, new Markdown(text));
const idOf = (source) => source.split('#')[1];
const titles = (text) => read(text).items.map(({ title }) => title);
const waits = (text) => Object.fromEntries(read(text).items.map((it) => [idOf(it.source), it.dependsOn.map(idOf)]));

describe('tasks', () => {
  test.each([
    ['boxes without numbers', '## 1. Oven\n\n- [ ] Heat\n- [ ] Bake\n'],
    ['lettered ids', '- [ ] B.1 Heat\n- [ ] B.2 Bake\n'],
    ['headings', '### T001: Heat\n\n### T002 [P]: Bake\n'],
    ['bold ids', '- [ ] **T001** [P]: Heat\n- [ ] **T002: Bake**\n'],
    ['dashes', '1. [ ] Task 1 - Heat\n2. [ ] Task 2 – Bake\n'],
  ])('are found in %s', (_, text) => expect(titles(text)).toEqual(['Heat', 'Bake']));

  test('keep a title whole across a line wrap, and a note out of it', () => {
    expect(titles('- [ ] 1. Move the dough into\n  the oven\n  _Requirements: 2_\n')).toEqual([
      'Move the dough into the oven',
    ]);
  });

  test('are not found in a count that starts a sentence', () => {
    expect(read('- [x] It builds\n- [ ] 7 loaves are burnt\n', 'summary.md')).toBeUndefined();
  });

  test('are done only with a tick, whatever else the box holds', () => {
    const list = ['x', '~', '/', ' x', '', '-', '?'].map((mark, at) => `- [${mark}] 1.${at} Step\n`).join('');
    const done = [true, false, false, true, false, false, false];
    expect(read(list).items.map(({ state }) => state === 'done')).toEqual(done);
    expect(readChecklist(`## Progress Checklist\n\n${list}`).map((item) => item.done)).toEqual(done);
  });

  test("inherit their parent's notes and star", () => {
    const { items } = read('- [ ] 1. Bread\n  - Use rye\n  - [ ] 1.1 Knead\n- [ ]* 2. Icing\n  - [ ] 2.1 Whisk\n');
    expect(items).toMatchObject([
      { description: expect.stringContaining('Use rye'), labels: [] },
      { labels: ['optional'], priority: 'low' },
    ]);
  });
});

describe('dependencies', () => {
  const list = (first, second, rest = '') => `- [ ] T001 [P] Heat ${first}\n- [ ] T002 [P] Bake ${second}\n${rest}`;

  test.each([
    list('', '(after T001)'),
    list('', '(requires T001)'),
    list('(blocks T002)', ''),
    list('', '', '\n## Dependencies\n\n- T002 depends on T001\n'),
    list('', '', '\n## Dependencies\n\nT001 blocks T002\n'),
    list('', '', '\n## Dependencies\n\n```\nT001 → T002\n```\n'),
  ])('are read from %j', (text) => expect(waits(text)).toEqual({ T001: [], T002: ['T001'] }));

  test('are not read from a quantity', () => {
    expect(read('- [ ] 1. Cool after 2 hours\n- [ ] 2. Slice\n')).toMatchObject({
      items: [{ dependsOn: [], unresolved: [] }, {}],
    });
  });

  test('that cannot be read are reported', () => {
    const { items, warnings } = read(list('', '(after T009)', '\n## Dependencies\n\n- T001 is the groundwork\n'));
    expect(items[1].unresolved).toEqual(['T009']);
    expect(warnings).toEqual([expect.stringContaining('T001 is the groundwork')]);
  });
});

test('tests that must fail go with the task that makes them pass', () => {
  const text =
    '- [ ] T001 Set up\n\n## Tests first (must fail)\n\n- [ ] T002 Test the oven\n\n' +
    '## Core\n\n- [ ] T003 Add the door\n- [ ] T004 Add the oven\n\n## Polish\n\n- [ ] T005 Fix the failing tests\n';
  expect(waits(text)).toEqual({ T001: [], T003: ['T001'], T004: ['T003'], T005: ['T004'] });
  expect(read(text).items[2].acceptance_criteria).toEqual(['Test the oven', 'Add the oven']);
});

test('a rewritten list does not give new work the old done', async () => {
  const { box, map } = shop({ 'tasks.md': '- [x] T001 Bake bread\n' });
  await map('tasks.md');
  box.write({ 'tasks.md': '- [ ] T001 Brew coffee\n' });
  expect((await map('tasks.md')).tickets).toMatchObject([{ id: 'T-002', status: 'product-backlog' }]);
});
