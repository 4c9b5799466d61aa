import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines } from 'diff';
import { expect, test } from 'vitest';
import { FOLDER, shop } from '../tickets/support.ts';

const folder = join(process.env.LEMNOS_CORPUS, 'tickets');
const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
const names = Object.keys(files).filter((name) => name.endsWith('.md'));
const store = () => shop(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${FOLDER}/${name}`, text])));

test('every ticket is listed, and a new one continues after the highest id', async () => {
  const { box, call, warnings } = store();
  expect(await call('list')).toHaveLength(names.length);
  const highest = Math.max(...names.map((name) => Number(/^T-(\d+)/.exec(name)?.[1] ?? 0)));
  expect((await call('create', { title: 'New' })).id).toBe(`T-${String(highest + 1).padStart(3, '0')}`);
  expect(JSON.parse(box.read(`${FOLDER}/_meta.json`)).sprints).toEqual(JSON.parse(files['_meta.json']).sprints);
  expect(warnings).toEqual([]);
});

test.each(names)('%s reads as its lines say, and a comment changes only its time', async (name) => {
  const { box, on } = store();
  const raw = files[name];
  const ticket = await on(name.replace('.md', ''), 'get');
  for (const key of ['title', 'status', 'role', 'labels', 'acceptance_criteria', 'story_points', 'blocker', 'epic']) {
    const value = new RegExp(`^${key}: (.*)$`, 'm').exec(raw)[1];
    expect(ticket[key]).toEqual(/^(".*"|\[".*\]|\[\]|null|\d+)$/.test(value) ? JSON.parse(value) : value);
  }
  const { artifacts, comments, history, quarantined } = ticket;
  expect([...artifacts, ...comments, ...history, ...quarantined]).toHaveLength(raw.match(/^\{/gm)?.length ?? 0);

  await on(ticket.id, 'add_comment', { comment: 'Seen' });
  const removed = diffLines(`${raw}\n`, `${box.read(`${FOLDER}/${name}`)}\n`).filter((part) => part.removed);
  const lines = removed.flatMap(({ value }) => value.trim().split('\n'));
  // Any edit also lifts a block that a done ticket still carries.
  expect(lines.filter((line) => !/^block(ed|er):/.test(line))).toEqual([expect.stringMatching(/^updated_at:/)]);
});
