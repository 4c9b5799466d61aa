import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { adviceOf, codeOf, messageOf, UsageError } from '../../base/errors.ts';
import { packageRoot } from '../../base/package.ts';
import { createContext } from '../../operations/context.ts';
import { type Operation, parseInput, runOperation } from '../../operations/operation.ts';
import { screenshotFile } from '../../queries/runs.ts';
import type { Credentials } from './credentials.ts';
import { changeStream } from './events.ts';
import { guards } from './guards.ts';
import { openApiDocument } from './openapi.ts';

export interface AppOptions {
  directory: string;
  signal: AbortSignal;
  warn(message: string): void;
  credentials: Credentials;
  hostNames: string[];
  operations: Operation[];
  /** The operations that are offered over MCP. */
  tools: Operation[];
}

/** The page's files. No path from a request ever reaches the disk. */
const FILES = [
  { route: '/', file: 'index.html', type: 'text/html' },
  { route: '/main.js', file: 'main.js', type: 'text/javascript' },
  { route: '/main.css', file: 'main.css', type: 'text/css' },
  { route: '/icon.svg', file: 'icon.svg', type: 'image/svg+xml' },
  { route: '/reference/russian.json', file: 'reference/russian.json', type: 'application/json' },
];

const STATUSES: Record<string, ContentfulStatusCode> = {
  unauthorized: 401,
  'foreign-host': 403,
  'foreign-origin': 403,
  'no-route': 404,
  stale: 409,
  'body-too-large': 413,
  'not-json': 415,
  'too-many-tries': 429,
};

export function createApp({ directory, signal, warn, credentials, hostNames, operations, tools }: AppOptions): Hono {
  const app = new Hono();
  app.use(...guards(hostNames, credentials));

  for (const { route, file, type } of FILES) {
    const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' };
    app.get(route, async (c) =>
      c.body(await readFile(join(packageRoot, 'dist/dashboard', file), 'utf8'), 200, headers),
    );
  }

  app.get('/runs/:run/screenshots/:name', async (c) => {
    const file = screenshotFile(createContext({ directory }).project, c.req.param('run'), c.req.param('name'));
    return c.body(await readFile(file), 200, { 'content-type': 'image/png' });
  });

  app.get('/api/openapi.json', (c) => c.json(openApiDocument(operations)));
  app.get('/api/events', changeStream(directory, warn));
  for (const operation of operations) {
    app.post(`/api/${operation.name}`, async (c) => {
      const warnInHeader = (message: string) => c.header('lemnos-warning', encodeURI(message), { append: true });
      // Each call gets a new context, so that a changed config applies at once.
      const context = createContext({ directory, signal, detach: true, warn: firstFew(warnInHeader) });
      const input = parseInput(operation, await jsonBody(c.req.raw), context.warn);
      return c.json((await runOperation(operation, input, context)) ?? null);
    });
  }

  app.all('/mcp', async (c) => (await import('./mcp.ts')).answerMcp(c.req.raw, tools, directory));

  app.all('*', () => {
    throw new UsageError('no-route', 'There is no such route. /api/openapi.json lists them.');
  });
  app.onError((error, c) => {
    const code = codeOf(error);
    const status = STATUSES[code] ?? (error instanceof UsageError ? 400 : 500);
    return c.json({ error: { code, message: messageOf(error), ...adviceOf(error) } }, status);
  });
  return app;
}

/** Reads a JSON body. No form can send JSON, and no cross-origin script may, so this alone stops a forged request. */
async function jsonBody(request: Request): Promise<unknown> {
  if (!/^application\/json\b/i.test(request.headers.get('content-type') ?? '')) {
    throw new UsageError('not-json', 'Send the input with "Content-Type: application/json".');
  }
  const text = await request.text();
  try {
    return JSON.parse(text || '{}');
  } catch (error) {
    throw new UsageError('bad-arguments', `The body is not JSON: ${messageOf(error)}. Correct it.`);
  }
}

/** Passes on only the first warnings, because clients refuse a response whose headers are too long. */
function firstFew(warn: (message: string) => void): (message: string) => void {
  let room = 4000;
  return (message) => {
    room -= encodeURI(message).length;
    if (room >= 0) warn(message);
  };
}
