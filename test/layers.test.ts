import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

/** The layers from the top down, each as the names in the first cell of its row in the architecture's table. */
const layers = readFileSync('docs/architecture.md', 'utf8')
  .split(/^## /m)
  .find((section) => section.startsWith('Layers'))
  .match(/^\|[^|]+/gm)
  .slice(2)
  .map((cell) => cell.match(/(?<=`)[\w.-]+(?=`)/g));

const folderOf = (file) => file.split(sep)[0];
const depthOf = (file) => layers.findIndex((layer) => layer.includes(folderOf(file)));
const sources = readdirSync('lib', { recursive: true }).filter((file) => /\.tsx?$/.test(file));

/** The files that each source file imports, whether for values or for types, at once or on demand. */
const imports = new Map(
  sources.map((file) => [
    file,
    [...readFileSync(join('lib', file), 'utf8').matchAll(/(?:from |import[( ])'(\.[^']+)'/g)].map(([, specifier]) =>
      join(dirname(file), specifier),
    ),
  ]),
);

test('the table in docs/architecture.md names every folder of lib once, and no other', () => {
  expect(layers.flat().sort()).toEqual([...new Set(sources.map(folderOf))].sort());
});

test('imports point down the table', () => {
  const wrongWay = [...imports].flatMap(([file, targets]) =>
    targets
      .filter((target) => folderOf(target) !== folderOf(file) && depthOf(target) <= depthOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(wrongWay).toEqual([]);
});

test('imports form no cycle', () => {
  const visited = new Set();
  const cyclesFrom = (file, trail) => {
    if (trail.includes(file)) return [[...trail.slice(trail.indexOf(file)), file].join(' → ')];
    if (visited.has(file)) return [];
    visited.add(file);
    return (imports.get(file) ?? []).flatMap((target) => cyclesFrom(target, [...trail, file]));
  };
  expect(sources.flatMap((file) => cyclesFrom(file, []))).toEqual([]);
});
