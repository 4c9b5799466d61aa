import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

const LAYERS = [
  ['index.ts'],
  ['hosts'],
  ['operations'],
  ['queries', 'setup', 'forges'],
  ['fleet'],
  ['workflows'],
  ['evidence'],
  ['runs'],
  ['engines', 'tickets', 'toolpacks'],
  ['documents', 'repo'],
  ['base'],
];

const folderOf = (file) => file.split(sep)[0];
const depthOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));
const sources = readdirSync('lib', { recursive: true }).filter((file) => /\.tsx?$/.test(file));

test('every source file belongs to a layer', () => {
  expect(sources.filter((file) => depthOf(file) < 0)).toEqual([]);
});

test('imports point down', () => {
  const wrongWay = sources.flatMap((file) =>
    [...readFileSync(join('lib', file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, specifier]) => join(dirname(file), specifier))
      .filter((target) => folderOf(target) !== folderOf(file) && depthOf(target) <= depthOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(wrongWay).toEqual([]);
});
