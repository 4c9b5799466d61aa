// The driver serves the app and visits it. It is a program of its own, so that the server and the browser end with it
// like any check's children, and share its loopback in a sandbox.
import { json } from 'node:stream/consumers';
import type { Browser } from 'playwright-core';
import { messageOf } from '../../../base/errors.ts';
import { type DriverReply, type DriverRequest, emptyVisit, type Visit } from '../protocol.ts';
import { startApp } from './app.ts';
import { launchChromium, openConfined } from './chromium.ts';
import { playScene } from './scene.ts';
import { PageWatch } from './watch.ts';

async function answer(request: DriverRequest): Promise<DriverReply> {
  const browser = await launchChromium(request.settings.executable).catch(messageOf);
  if (typeof browser === 'string') return { noBrowser: browser };
  try {
    return { visit: request.scenes.length ? await visit(browser, request) : emptyVisit() };
  } finally {
    await browser.close();
  }
}

async function visit(browser: Browser, { settings, scenes, stepMs }: DriverRequest): Promise<Visit> {
  const app = await startApp(settings);
  try {
    if (app.problem()) return emptyVisit(app.problem(), app.output());
    const context = await openConfined(browser, [app.origin, ...settings.allowOrigins]);
    const watch = new PageWatch(context, app.origin, settings);
    await context.newPage();
    const results = [];
    for (const scene of scenes) results.push(await playScene(context, watch, scene, stepMs));
    return { serverProblem: app.problem(), serverOutput: app.output(), scenes: results, ...watch.seen() };
  } finally {
    await app.end();
  }
}

process.stdout.write(JSON.stringify(await answer((await json(process.stdin)) as DriverRequest)));
