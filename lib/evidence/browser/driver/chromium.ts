import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import type { Browser, BrowserContext } from 'playwright-core';
import { hasCode, messageOf } from '../../../base/errors.ts';
import { findProgram } from '../../../sandbox/paths.ts';

const VIEWPORT = { width: 1280, height: 720 };

/** Starts the named program, or else Playwright's own Chromium, the one on PATH, or Google Chrome. */
export async function launchChromium(executable: string | undefined): Promise<Browser> {
  const { chromium } = await import('playwright-core').catch((error) => {
    if (!hasCode(error, 'ERR_MODULE_NOT_FOUND')) throw error;
    throw new Error(
      'playwright-core is missing. Install it beside Lemnos (with -g, if Lemnos is global): npm install playwright-core',
    );
  });
  const onPath = ['chromium', 'chromium-browser'].flatMap((name) => findProgram(name) ?? []);
  const executablePath = executable ?? [chromium.executablePath(), ...onPath].find(existsSync);
  return chromium
    .launch({
      ...(executablePath ? { executablePath } : { channel: 'chrome' }),
      // For the browser's own requests, and WebRTC's. Those of pages follow the proxy of their context.
      proxy: { server: await refusingProxy() },
      args: ['--force-webrtc-ip-handling-policy=disable_non_proxied_udp'],
    })
    .catch((error) => {
      const remedy = 'Run `npx playwright-core install chromium`, or name the program in browser.executable.';
      throw new Error(`Chromium does not start (${causeOf(error)}). ${remedy}`);
    });
}

/**
 * A browser session that can reach only `origins`. All else goes to a proxy that hangs up, because intercepting
 * requests would miss redirects and WebSockets.
 */
export async function openConfined(browser: Browser, origins: string[]): Promise<BrowserContext> {
  const hosts = origins.map((origin) => {
    const { protocol, hostname, port } = new URL(origin);
    return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  });
  return browser.newContext({
    // Chromium would otherwise exempt every port of this machine.
    proxy: { server: await refusingProxy(), bypass: ['<-loopback>', ...hosts].join(',') },
    viewport: VIEWPORT,
    acceptDownloads: false,
  });
}

/** The first line of one of Playwright's errors, without the name of the call. */
export function causeOf(error: unknown): string {
  return (messageOf(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: (?:Error: )?|\.$/g, '');
}

async function refusingProxy(): Promise<string> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
