import type { Browser } from 'playwright-core';
import { launchChromium, startDashboard } from '../test/hosts/dashboard/server.ts';
import { lacks } from '../test/support/programs.ts';
import type { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, median, milliseconds } from './measure.ts';
import { FOLDER, sampleStore } from './sample-store.ts';

const [TICKETS, ROUNDS] = [10_000, 5];

/** One visit, the moment that a new server has printed its link. */
async function visit(box: Sandbox, browser: Browser, round: number) {
  const page = await browser.newPage({ locale: 'en-US' });
  const server = await startDashboard(box);
  // Playwright's own waiting backs off to half a second, which would be measured too.
  const shown = (text: string) =>
    page.waitForFunction((wanted) => document.querySelector('main')?.textContent.includes(wanted), text);
  const file = `${FOLDER}/T-9999.md`;
  try {
    return {
      'first board': await milliseconds(async () => {
        await page.goto(server.link, { waitUntil: 'commit' });
        await shown('Checkout step');
      }),
      search: await milliseconds(async () => {
        await page.getByRole('searchbox').fill('T-9999 basket');
        await shown('step 9999');
      }),
      'an edit by hand, seen': await milliseconds(async () => {
        box.write({ [file]: box.read(file).replace('step 9999', `step 9999 round ${round}`) });
        await shown(`round ${round}`);
      }),
    };
  } finally {
    await page.close();
    await server.stop();
  }
}

const benchmark: Benchmark = async () => {
  if (lacks('chromium')) return [];
  const { box } = sampleStore(TICKETS);
  const browser = await launchChromium();
  try {
    const visits: Record<string, number>[] = [];
    for (let round = 1; round <= ROUNDS; round++) visits.push(await visit(box, browser, round));
    return Object.keys(visits[0]).map((name) => ({
      name: `${name}, at ${TICKETS} tickets`,
      value: median(visits.map((times) => times[name])),
      unit: 'ms',
      atMost: 1000,
    }));
  } finally {
    await browser.close();
    box.remove();
  }
};

export default benchmark;
