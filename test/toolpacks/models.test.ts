import { expect, test, vi } from 'vitest';
import { readLeaderboard } from '../../lib/toolpacks/models/leaderboard.ts';
import { sandbox } from '../support/index.ts';
import { serveOnLoopback } from '../support/loopback.ts';
import { toolsOf } from './client.ts';

const model = (name, creator, pricing, intelligence, coding) => ({
  name,
  model_creator: { name: creator },
  pricing,
  evaluations: { artificial_analysis_intelligence_index: intelligence, artificial_analysis_coding_index: coding },
});
const BOARD = JSON.stringify({
  data: [
    model('Large', 'Acme', { price_1m_blended_3_to_1: 10 }, 70, 60),
    model('Dear', 'Zeta', { price_1m_blended_3_to_1: 9 }, 50, 65),
    model('Middle', 'Acme', { price_1m_input_tokens: 1, price_1m_output_tokens: 5 }, 50, null),
    model('Small', 'Zeta', { price_1m_blended_3_to_1: 0.2 }, 30, 20),
    model('Unpriced', 'Zeta', { price_1m_blended_3_to_1: 0 }, 99, 99),
    { name: 'Bare' },
  ],
});

test('a saved leaderboard is sorted by cost, and a price of zero is not taken for free', async () => {
  const box = sandbox({ 'models.json': BOARD });
  const call = await toolsOf(box, 'models');
  const table = (query) => call('models_table', { source: 'models.json', ...query });
  const names = async (query) => (await table(query)).models.map(({ name }) => name);

  const { models, unmeasured_count } = await table();
  expect(models.map(({ name, blended_usd, best_value }) => [name, blended_usd, best_value])).toEqual([
    ['Small', 0.2, true],
    ['Middle', 2, true],
    ['Dear', 9, false],
    ['Large', 10, true],
  ]);
  expect(unmeasured_count).toBe(2);
  expect(await names({ index: 'coding', best_value: true })).toEqual(['Small', 'Dear']);
  expect(await names({ match: ['zeta', 'large'], min_score: 40, limit: 1 })).toEqual(['Dear']);
  expect((await box.lemnos('models', 'table', 'models.json')).stdout).toMatch(
    /^Middle +Acme +\$2.00 +\$1.00 +\$5.00 +50 +- +yes$/m,
  );
});

test('a URL is read, and a refusal, a page or a flood gets a clear error', async () => {
  const bodies = { '/models': BOARD, '/page': '<html>', '/other': '{"data":[{}]}', '/flood': ' '.repeat(21 * 2 ** 20) };
  const host = await serveOnLoopback(({ url }, response) =>
    response.writeHead(url in bodies ? 200 : 401).end(bodies[url]),
  );
  const call = await toolsOf(sandbox(), 'models');
  const read = (path) => call('models_table', { source: `http://${host}${path}` });

  expect((await read('/models')).model_count).toBe(4);
  expect((await read('/private')).error).toMatch(/HTTP 401.*give the file/);
  expect((await read('/page')).error).toContain('not JSON');
  expect((await read('/other')).error).toContain('data.0.name');
  expect((await read('/flood')).error).toMatch(/over \d+ bytes/);
});

test('every page is read with its speeds, and a table is never made of some', async () => {
  const pages = JSON.parse(BOARD)
    .data.slice(0, 3)
    .map((entry, at) => ({
      pagination: { page: at + 1, has_more: at < 2 },
      data: [{ ...entry, performance: { median_output_tokens_per_second: 10 + at } }],
    }));
  const host = await serveOnLoopback(({ url }, response) =>
    response.end(JSON.stringify(pages[(/^\/paged\?a=1&page=(\d)/.exec(url)?.[1] ?? 1) - 1])),
  );
  const files = { 'all.json': pages, 'first.json': pages[0], 'gap.json': [pages[0], pages[2]] };
  const box = sandbox(Object.fromEntries(Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)])));
  const call = await toolsOf(box, 'models');
  const read = (source) => call('models_table', { source });

  for (const source of [`http://${host}/paged?a=1`, 'all.json'])
    expect((await read(source)).models.map((model) => model.tokens_per_second)).toEqual([12, 11, 10]);
  for (const source of [`http://${host}/saved`, 'first.json', 'gap.json'])
    expect((await read(source)).error).toContain('lacks page 2');
});

test('a server that never answers is given up on', async ({ onTestFinished }) => {
  const asked = vi.fn();
  const url = `http://${await serveOnLoopback(asked)}`;
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());

  let failure: unknown;
  readLeaderboard(url, { directory: '.', signal: new AbortController().signal }).catch((error) => {
    failure = error;
  });
  await vi.waitFor(() => expect(asked).toHaveBeenCalled(), { timeout: 20_000 });
  await vi.advanceTimersByTimeAsync(31_000);

  await vi.waitFor(() =>
    expect(failure).toMatchObject({ code: 'download-failed', message: expect.stringContaining('timed out') }),
  );
});
