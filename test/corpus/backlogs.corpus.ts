import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shop } from '../tickets/support.ts';

const workflows = join(process.env.LEMNOS_CORPUS, 'workflows');

function project(name) {
  const paths = readdirSync(join(workflows, name), { recursive: true }).filter((path) => /\.(md|json)$/.test(path));
  return {
    paths,
    ...shop(Object.fromEntries(paths.map((path) => [path, readFileSync(join(workflows, name, path), 'utf8')]))),
  };
}

test.each([
  ['J1921604-photo-album-organizer', 'tasks.md', 'spec-kit', 64],
  ['Fission-AI-OpenSpec', 'tasks.md', 'OpenSpec', 22],
  ['Homas-RpiDNS', 'tasks.md', 'Kiro', 36],
  ['melonlee-hepha-skill', 'backlog.md', 'hepha', 3],
  ['pigmej-aisanity', '/100-workflow-state-machine.md', 'feature', 12],
])('%s: %s maps to a sound store with work to start', async (name, ending, format, count) => {
  const { paths, map, call, kinds } = project(name);
  const file = paths.find((path) => path.endsWith(ending));
  const first = await map(file);
  expect([first.format, first.tickets.length]).toEqual([format, count]);
  expect((await map(file)).tickets.filter(({ change }) => change !== 'unchanged')).toEqual([]);
  expect((await call('doctor')).inconsistencies).toEqual([]);
  expect(Object.values(await kinds())).toContain('READY');
});

test('the backlog of an unrelated tool is refused by name', async () => {
  const mapping = project('joechensmartz-codepliant-site').map('.autopilot/backlog.md');
  await expect(mapping).rejects.toThrow('.autopilot/backlog.md is not');
});
