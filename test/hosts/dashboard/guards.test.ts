import { statSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { scriptAgent } from '../../support/agent.ts';
import { TASK_PATH, withTask } from '../../support/documents.ts';
import { sandbox } from '../../support/index.ts';
import { dashboard, storeOf } from './fixture.ts';

const PASSWORD = 'correct horse battery';
const TICKET = JSON.stringify({ title: 'Let in' });

/** Unlike fetch, this sends any Host header, and the path exactly as given. */
function send({ port }, path, headers = {}, body?: string) {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST';
    request({ host: '127.0.0.1', port, path, method, headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    )
      .on('error', reject)
      .end(body);
  });
}

const statusOf = async (...args: Parameters<typeof send>) => (await send(...args)).status;
const cookieFrom = ({ headers }) => ({ cookie: headers['set-cookie'][0].split(';')[0] });

test('every route needs the token, and the link trades it for a session', async () => {
  const box = sandbox();
  const server = await dashboard(box);
  expect(server.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);

  const { paths } = JSON.parse((await send(server, '/api/openapi.json', server.headers)).text);
  const routes = [...Object.keys(paths), '/', '/main.js', '/main.css', '/icon.svg', '/api/openapi.json', '/mcp', '/x'];
  const forged = { cookie: `lemnos-${server.port}=${Date.now() + 60_000}.made-up` };
  for (const route of routes) {
    const json = { 'content-type': 'application/json' };
    const statuses = await Promise.all([
      statusOf(server, route),
      statusOf(server, route, { ...json, ...forged }, TICKET),
      statusOf(server, route, { ...json, authorization: 'Bearer wrong' }, TICKET),
    ]);
    expect([route, ...statuses]).toEqual([route, 401, 401, 401]);
  }
  expect(await statusOf(server, '/?token=wrong')).toBe(401);
  expect(storeOf(box).all()).toEqual([]);

  const entry = await send(server, `/?token=${server.token}`);
  expect(entry).toMatchObject({ status: 303, headers: { location: '/' } });
  expect(entry.headers['set-cookie'][0]).toMatch(/HttpOnly; SameSite=Lax/);
  expect(entry.headers['set-cookie'][0]).not.toContain(server.token);
  const page = await send(server, '/', cookieFrom(entry));
  expect(page.status).toBe(200);
  expect(page.headers['content-security-policy']).toMatch(
    /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
});

test("a token ends with its start, and a session opens no other project's dashboard", async () => {
  const box = sandbox({ 'other/.task/.keep': '' });
  const first = await dashboard(box);
  const session = cookieFrom(await send(first, `/?token=${first.token}`));
  expect((await first.stop()).exitCode).toBe(0);

  const second = await dashboard(box, '--port', first.port);
  expect(await statusOf(second, '/', first.headers)).toBe(401);
  expect(await statusOf(second, '/', session)).toBe(200);
  await second.stop();

  expect(await statusOf(await dashboard(box, '--port', first.port, '--dir', 'other'), '/', session)).toBe(401);
  const state = box.env.XDG_STATE_HOME ?? join(box.home, '.local/state');
  expect(statSync(join(state, 'lemnos/dashboard.key')).mode & 0o777).toBe(0o600);
});

test('a foreign Host or Origin, a form and a large body are refused, token or not', async () => {
  const box = sandbox();
  const server = await dashboard(box, '--allow-host', 'desk.test');
  const create = (headers, body = TICKET) =>
    statusOf(server, '/api/task_create', { ...server.headers, ...headers }, body);

  for (const host of ['other.test', `localhost.other.test:${server.port}`]) expect(await create({ host })).toBe(403);
  for (const origin of ['http://other.test', 'null', 'http://127.0.0.1:1']) expect(await create({ origin })).toBe(403);
  expect(await statusOf(server, '/mcp', { ...server.headers, origin: 'http://other.test' }, '{}')).toBe(403);
  expect(await create({ 'content-type': 'text/plain' })).toBe(415);
  expect(await create({ 'content-length': 2 ** 20 + 1 })).toBe(413);
  expect(await create({ 'transfer-encoding': 'chunked' }, TICKET.padEnd(2 ** 20 + 1))).toBe(413);
  expect(storeOf(box).all()).toEqual([]);

  expect(await create({ origin: server.origin })).toBe(200);
  expect(await create({ 'transfer-encoding': 'chunked' })).toBe(200);
  expect(await create({ host: 'desk.test', origin: 'https://desk.test' })).toBe(200);
});

test('only documents are served', async () => {
  const box = sandbox({ ...withTask, '.env': 'private', 'notes.md': 'private', '.plan/data.txt': 'private' });
  symlinkSync(box.path('notes.md'), box.path('.plan/link.md'));
  const server = await dashboard(box);

  expect((await server.call('ui_document', { path: TASK_PATH })).body.text).toContain('User login');
  for (const path of [
    '.env',
    'notes.md',
    '.task/../notes.md',
    '.plan/data.txt',
    '.plan/link.md',
    box.path('notes.md'),
  ]) {
    expect(await server.call('ui_document', { path })).toMatchObject({ body: { error: { code: 'no-document' } } });
  }
  for (const path of ['/.env', '/../../package.json', `/${TASK_PATH}`]) {
    expect(await statusOf(server, path, server.headers)).toBe(404);
  }
  expect(await statusOf(server, '/%2e%2e/lib/cli.js', server.headers)).toBe(400);
  expect((await server.call('ui_turn', { run: '../..', turn: 1 })).body.error.code).toBe('unknown-run');
});

test('a password stands in for the token, is kept from agents, and cannot be guessed at speed', async () => {
  const box = sandbox();
  scriptAgent(box, { task: { run: 'env > seen' } });
  box.env.LEMNOS_DASHBOARD_PASSWORD = 'short';
  expect(await box.lemnos('dashboard', '--port', '0')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('too short'),
  });

  box.env.LEMNOS_DASHBOARD_PASSWORD = PASSWORD;
  const server = await dashboard(box);
  expect(server.link).toBe(`${server.origin}/`);
  const signIn = (secret) => send(server, '/', {}, String(new URLSearchParams({ secret })));
  const session = cookieFrom(await signIn(PASSWORD));
  const headers = { ...server.headers, authorization: `Bearer ${PASSWORD}` };
  expect(await statusOf(server, '/api/auto_task', headers, JSON.stringify({ text: 'Log in' }))).toBe(200);
  expect(box.read('seen')).toContain('LEMNOS_STEP=task');
  expect(box.read('seen')).not.toContain(PASSWORD);

  for (let guess = 0; guess < 10; guess++) expect((await signIn(`guess ${guess}`)).status).toBe(401);
  expect(await signIn(PASSWORD)).toMatchObject({ status: 429, text: expect.stringMatching(/<form.*Wait a minute/s) });
  expect(await statusOf(server, '/', session)).toBe(200);
});
