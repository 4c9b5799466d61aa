import { rmSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { liveTickets, preloadTickets } from '../../../lib/queries/live-tickets.ts';
import { sandbox } from '../../support/index.ts';
import { storeOf } from './fixture.ts';

const path = (number: number) => `.opencode/tasks/shop/T-${number}.md`;
const text = (number: number, title = 'Old') => `---\nid: T-${number}\ntitle: ${title}\n---\n`;

test('reading ahead lets other work in, and hides no change that is made meanwhile', async () => {
  const numbers = Array.from({ length: 300 }, (_, index) => 100 + index);
  const box = sandbox(Object.fromEntries(numbers.map((number) => [path(number), text(number)])));
  const store = storeOf(box);
  const preloading = preloadTickets(store, new AbortController().signal).then(() => 'preloaded');
  expect(await Promise.race([preloading, setImmediate('other work')])).toBe('other work');

  box.write({ [path(100)]: text(100, 'Read already'), [path(398)]: text(398, 'Not read yet') });
  for (const number of [101, 399]) rmSync(box.path(path(number)));
  await preloading;

  const titles = liveTickets(store).map(({ fields }) => fields.title);
  expect([titles.length, titles[0], titles.at(-1)]).toEqual([298, 'Read already', 'Not read yet']);
});
