import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { BrowserContext, Request, Response } from 'playwright-core';
import { startStopwatch } from '../../../base/clock.ts';
import type { BrowserConfig } from '../../../base/config-schema.ts';
import { truncate } from '../../../base/text.ts';
import { type Fault, isIgnored, MAX_FAULTS, type Visit } from '../protocol.ts';

const QUIET_MS = 250;
/** A page that polls is never quiet. */
const MAX_SETTLE_MS = 5000;
const MAX_FAULT_CHARS = 300;

/** Notes what goes wrong in the pages of a browser session. */
export class PageWatch {
  readonly origin: string;
  /** Why a whole page did not load. That fails the step which led there, whatever the old source did. */
  failedNavigation: string | undefined;
  readonly #allowed: string[];
  readonly #ignore: string[];
  readonly #faults = new Map<string, Fault>();
  readonly #reached = new Set<string>();
  readonly #pending = new Set<Request>();
  #page = '/';
  #sinceActivity = startStopwatch();

  constructor(context: BrowserContext, origin: string, { allowOrigins, ignore }: BrowserConfig) {
    this.origin = origin;
    this.#allowed = [origin, ...allowOrigins].map((each) => new URL(each).origin);
    this.#ignore = ignore;
    context.on('page', (page) => {
      page.on('framenavigated', (frame) => frame === page.mainFrame() && this.#arrive(frame.url()));
      // A person who follows the path would confirm.
      page.on('dialog', (dialog) => dialog.accept().catch(() => {}));
    });
    context.on('weberror', (thrown) => this.#note('console', `Uncaught ${thrown.error()}`));
    context.on('console', (message) => {
      // Failed loads are noted from the requests, which say more.
      if (!['error', 'assert'].includes(message.type()) || message.text().startsWith('Failed to load resource')) return;
      const socket = /^WebSocket connection to 'ws(.+?)' failed/.exec(message.text())?.[1];
      if (!socket || !this.#isRefused(`http${socket}`)) this.#note('console', message.text());
    });
    context.on('request', (request) => this.#track(request, request.resourceType() !== 'eventsource'));
    context.on('requestfinished', (request) => this.#track(request, false));
    context.on('requestfailed', (request) => this.#seeFailure(request));
    context.on('response', (response) => this.#seeResponse(response));
  }

  seen(): Pick<Visit, 'faults' | 'reached'> {
    return { faults: [...this.#faults.values()], reached: [...this.#reached] };
  }

  /** Waits until no request has been under way for a moment. */
  async settle(): Promise<void> {
    const elapsed = startStopwatch();
    this.#sinceActivity = startStopwatch();
    while (elapsed() < MAX_SETTLE_MS && (this.#pending.size || this.#sinceActivity() < QUIET_MS)) await sleep(50);
    this.#pending.clear();
  }

  /** Takes out what differs from one visit to the next: the port, and the folder that the app is served from. */
  portable(text: string): string {
    const { host } = new URL(this.origin);
    const places = [this.origin, `ws://${host}`, host, pathToFileURL(process.cwd()).pathname, process.cwd()];
    return places.reduce((rest, place) => rest.replaceAll(place, ''), text);
  }

  #arrive(url: string): void {
    if (!url.startsWith(`${this.origin}/`)) return;
    this.#page = url.slice(this.origin.length);
    this.#reached.add(this.#page);
  }

  #track(request: Request, isPending: boolean): void {
    if (isPending) this.#pending.add(request);
    else this.#pending.delete(request);
    this.#sinceActivity = startStopwatch();
  }

  #seeFailure(request: Request): void {
    this.#track(request, false);
    const cause = request.failure()?.errorText;
    if (this.#isRefused(request.url())) {
      if (isForWindow(request)) this.failedNavigation = `it leads to ${new URL(request.url()).origin}, outside the app`;
    } else if (cause !== 'net::ERR_ABORTED') this.#noteLoad(request, `${cause}`);
  }

  #seeResponse(response: Response): void {
    const [request, status] = [response.request(), response.status()];
    // An app says no to a wrong password with a 401, and that is no fault.
    const isAnswer = ['fetch', 'xhr'].includes(request.resourceType()) || request.method() !== 'GET';
    if (isAnswer ? status >= 500 || status === 404 || status === 405 : status >= 400)
      this.#noteLoad(request, `status ${status}`);
  }

  #noteLoad(request: Request, cause: string): void {
    const text = `${request.method()} ${request.url().replace(/[?#].*/, '')} failed with ${cause}`;
    if (isForWindow(request)) this.failedNavigation = text;
    else this.#note('load', text);
  }

  /** Whether the address is outside the allowed origins. One that is gets noted. */
  #isRefused(url: string): boolean {
    const isRefused = /^https?:/.test(url) && URL.canParse(url) && !this.#allowed.includes(new URL(url).origin);
    if (isRefused) this.#note('outside', new URL(url).origin);
    return isRefused;
  }

  #note(kind: Fault['kind'], whole: string): void {
    const text = truncate(this.portable(whole.trim().split(/\n\s*at /)[0] ?? ''), MAX_FAULT_CHARS);
    const fault = { kind, text, page: this.#page };
    // Ignored faults take no room, or a flood of them would hide the others.
    if (this.#faults.size < MAX_FAULTS && !this.#faults.has(text) && !isIgnored(fault, this.#ignore))
      this.#faults.set(text, fault);
  }
}

/** Whether a request is for a whole page, and not for a frame in one. A new window's has no frame yet. */
function isForWindow(request: Request): boolean {
  try {
    return request.isNavigationRequest() && !request.frame().parentFrame();
  } catch {
    return true;
  }
}
