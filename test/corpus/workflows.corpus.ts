import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Documents } from '../../lib/documents/documents.ts';
import { nextFeatureName, nextTaskName } from '../../lib/documents/numbering.ts';
import { sandbox } from '../support/index.ts';

const source = join(process.env.LEMNOS_CORPUS, 'workflows/pigmej-aisanity');

const savedAs = {
  'as they are': (text) => text,
  'with CRLF and a BOM': (text) => `\uFEFF${text.replace(/\r?\n/g, '\r\n')}`,
};

describe.each(Object.keys(savedAs))("a real project's documents, %s", (form) => {
  function open() {
    const { root } = sandbox();
    cpSync(source, root, { recursive: true });
    const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith('.md'));
    for (const file of files) writeFileSync(join(root, file), savedAs[form](readFileSync(join(source, file), 'utf8')));
    return new Documents(root);
  }

  test('every task has a clean title, a problem, requirements and an outcome', () => {
    const documents = open();
    expect(documents.tasks()).toHaveLength(15);
    for (const task of documents.tasks()) {
      expect(task.title).toMatch(/^(?!Task)[A-Z][^\r]+$/);
      expect([task.problem, task.outcome, task.requirements[0]]).not.toContain('');
      expect(task.requirements.length).toBeGreaterThan(3);
    }
    expect(documents.tasks().flatMap(({ id, closed }) => (closed ? id : []))).toEqual(['60']);
    expect(documents.findTask('100_3_40').phase).toBe(4);
  });

  test('dependencies resolve from slugs, lists and prior tasks, and prose is reported', () => {
    const documents = open();
    const of = (id) => documents.dependenciesOf(documents.findTask(id));
    const ids = (id) => of(id).tasks.map((task) => task.id);
    expect(ids('100_1_10')).toEqual([]);
    expect(ids('100_1_20')).toEqual(['100_1_10']);
    expect(ids('100_3_20')).toEqual(['100_1_20', '100_3_10']);
    expect(ids('100_3_30')).toEqual(['100_1_20', '100_3_20']);
    expect(ids('100_3_40')).not.toEqual([]);
    const withProse = documents.tasks().filter((task) => documents.dependenciesOf(task).unresolved.length);
    expect(withProse.map(({ id }) => id)).toEqual(['100_3_30']);
    expect(of('100_3_30').unresolved).toHaveLength(3);
  });

  test('clashing ids are refused, and features with one id keep their own files and tasks', () => {
    const documents = open();
    expect(() => documents.findTask('20')).toThrow(/could be/);
    expect(() => documents.findFeature('100')).toThrow(/could be/);
    expect(documents.featureOf(documents.findTask('100'))).toBeUndefined();
    const summary = (feature) => [
      feature.architecture?.includes(feature.slug),
      !!feature.research,
      !!feature.decomposition,
    ];
    expect(documents.features().map(summary)).toEqual([
      [false, false, false],
      [true, true, true],
    ]);
    expect(documents.features().map((feature) => documents.tasksOf(feature).length)).toEqual([0, 11]);
    expect([nextTaskName(documents, 'x').id, nextFeatureName(documents, 'x').id]).toEqual(['110', '110']);
  });

  test('plans are found, unscored, with the boxes that they have', () => {
    const documents = open();
    const plans = documents.tasks().flatMap((task) => documents.planOf(task) ?? []);
    expect(plans.map(({ review }) => review)).toEqual([undefined, undefined, undefined]);
    expect(plans.map(({ checklist }) => checklist.length).sort()).toEqual([0, 0, 29]);
  });
});
