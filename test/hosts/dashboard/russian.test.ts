// The English that the server supplies has its Russian. The page's own phrases need no test, since they do not compile without it.
import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../../lib/base/package.ts';
import { openApiDocument } from '../../../lib/hosts/dashboard/openapi.ts';
import { russianLabel } from '../../../lib/hosts/dashboard/ui/core/russian-labels.ts';
import { WORDS } from '../../../lib/hosts/dashboard/ui/core/russian-words.ts';
import { loadOperations } from '../../../lib/operations/table.ts';

const REFERENCE = 'lib/hosts/dashboard/ui/reference/russian.json';

const read = (path: string) => readFileSync(join(packageRoot, path), 'utf8');
const matches = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, found]) => found);

test('the API reference has Russian for every tag, summary and description, and for nothing else', async () => {
  const routes = Object.values(openApiDocument(await loadOperations()).paths).flatMap(({ post }) => post ?? []);
  const english = routes.flatMap(({ tags, summary, requestBody }) => {
    const { properties } = requestBody.content['application/json'].schema;
    return [...tags, summary, ...Object.values(properties).flatMap(({ description }) => description ?? [])];
  });
  const russian = JSON.parse(read(REFERENCE));

  expect(
    {
      missing: [...new Set(english)].filter((text) => !russian[text]),
      unused: Object.keys(russian).filter((text) => !english.includes(text)),
      notRussian: Object.values(russian).filter((text) => !/[а-я]/i.test(text)),
    },
    `Bring ${REFERENCE} up to date`,
  ).toEqual({ missing: [], unused: [], notRussian: ['C++'] });
});

test('every kind of run, step, lens and phase has a Russian name', () => {
  const files = readdirSync(join(packageRoot, 'lib'), { recursive: true }).filter((file) => file.endsWith('.ts'));
  const source = files.map((file) => read(join('lib', file))).join('\n');
  const kinds = matches(source, /: (?:Workflow|RunKind)\b.* = \{\s+name: '(\w+)'/g);
  const steps = matches(source, /\bstep: '([\w-]+)'/g);
  const phases = matches(source, /\b(?:showPhase|onProgress\?\.)\('(.+)'\)/g);
  const lenses = readdirSync(join(packageRoot, 'templates/lenses')).map((file) => parse(file).name);
  const labels = [...steps, ...phases, ...lenses];

  expect([...kinds, ...labels]).toEqual(expect.arrayContaining(['orch', 'job', 'review-code', 'browser review']));
  expect(kinds.filter((kind) => !WORDS[kind])).toEqual([]);
  expect(labels.filter((label) => russianLabel(label) === label)).toEqual([]);
});

test.each([
  ['review-code, round 12, security', 'ревью кода, раунд 12, безопасность'],
  ['trying the checks on a worker, once there is one', 'проба проверок на воркере, когда он появится'],
  ['3/5 landed', 'влито 3 из 5'],
  ["$&'s tickets", 'Тикеты проекта $&'],
  ['changelog, round 1', 'changelog, раунд 1'],
  ['constructor', 'constructor'],
])('the label "%s" keeps its values, and what is not ours', (label, russian) => {
  expect(russianLabel(label)).toBe(russian);
});
