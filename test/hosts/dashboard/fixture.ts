import type { Browser, BrowserContextOptions, Locator } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { openProject } from '../../../lib/base/project.ts';
import { openStore } from '../../../lib/tickets/store.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { launchChromium, startDashboard } from './server.ts';

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export const storeOf = (box: Sandbox, name?: string) => openStore(openProject(box.root), { name });

/** A dashboard that ends with the current test, and with it every run that it started. */
export async function dashboard(box: Sandbox, ...flags: string[]) {
  const server = await startDashboard(box, ...flags);
  onTestFinished(async () => {
    await Promise.all([server.stop(), box.exists('.lemnos/runs') && box.lemnos('stop')]);
  });
  return server;
}

/** A page in Chromium. The test fails if the page throws, breaks its content policy or asks another server for anything. */
export async function newPage(origin: string, options: BrowserContextOptions = {}) {
  browser ??= launchChromium();
  const page = await (await browser).newPage({ viewport: { width: 1440, height: 900 }, locale: 'en-US', ...options });
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => /Content.Security|Trusted/.test(message.text()) && problems.push(message.text()));
  page.on('request', (request) => request.url().startsWith(origin) || problems.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  return page;
}

export async function openDashboard(box: Sandbox, view = 'board', options?: BrowserContextOptions) {
  const server = await dashboard(box);
  const page = await newPage(server.origin, options);
  await page.goto(`${server.link}#/${view}`);
  await page.locator('.connection .good').waitFor();
  return {
    server,
    page,
    button: (name: string, within: Pick<Locator, 'getByRole'> = page) =>
      within.getByRole('button', { name, exact: true }),
    region: (name: string) => page.getByRole('region', { name, exact: true }),
    form: page.locator('dialog.modal'),
  };
}

/** Waits until the element's text holds `text`. */
export function shows(locator: Locator, text: string | RegExp) {
  return expect.poll(async () => (await locator.allInnerTexts()).join('\n')).toMatch(text);
}
