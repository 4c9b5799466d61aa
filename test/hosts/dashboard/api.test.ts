import { readdirSync, readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { builtFile } from '../../../lib/base/package.ts';
import { loadOperations } from '../../../lib/operations/table.ts';
import { advance, moveBack, pass, reportHorizontal } from '../../../lib/tickets/moves.ts';
import { sandbox } from '../../support/index.ts';
import { dashboard, storeOf } from './fixture.ts';

test('every operation is a route, described by OpenAPI, and a tool over MCP unless it is for people', async () => {
  const box = sandbox();
  const server = await dashboard(box);
  const { paths } = await (await fetch(`${server.origin}/api/openapi.json`, server)).json();
  for (const { name } of await loadOperations()) expect(paths[`/api/${name}`].post.operationId).toBe(name);
  expect(paths['/api/task_create'].post.requestBody.content['application/json'].schema.required).toEqual(['title']);

  const created = await server.call('task_create', { title: 'Over HTTP' });
  expect(created).toEqual({ status: 200, body: await box.json('ticket', 'get', 'T-001') });
  expect(await server.call('task_create')).toMatchObject({ status: 400, body: { error: { code: 'bad-arguments' } } });
  expect((await server.call('nothing')).status).toBe(404);

  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: server.headers };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', server.origin), { requestInit }));
  onTestFinished(() => client.close());
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toContain('fleet_jobs');
  expect(names).not.toContain('fleet_enable');
  await client.callTool({ name: 'task_create', arguments: { title: 'Over MCP' } });
  expect(storeOf(box).get('T-002').title).toBe('Over MCP');

  expect(await box.lemnos('dashboard', '--port', server.port)).toMatchObject({ exitCode: 2 });
});

test('of two edits made on one revision, only one is written, and an edit by hand counts too', async () => {
  const box = sandbox();
  const store = storeOf(box, 'shop');
  await store.create({ title: 'First' });
  const server = await dashboard(box);
  const read = async () => (await server.call('ui_ticket', { ticket_id: 'T-001' })).body;
  const edit = ({ revision }, title) => server.call('ui_edit_ticket', { ticket_id: 'T-001', revision, title });

  const first = await read();
  const answers = await Promise.all([edit(first, 'Left'), edit(first, 'Right')]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);

  const second = await read();
  const file = '.opencode/tasks/shop/T-001.md';
  box.write({ [file]: box.read(file).replace(second.title, 'By hand') });
  expect((await edit(second, 'Late')).body.error.code).toBe('stale');
  expect((await server.call('ui_plan_sprint', { tickets: { 'T-001': second.revision } })).status).toBe(409);
  expect(store.get('T-001')).toMatchObject({ title: 'By hand', sprint: null });
});

test('the board puts trouble first, filters, counts send-backs, and survives a damaged file', async () => {
  const box = sandbox({ '.opencode/tasks/shop/T-900.md': 'not a ticket' });
  const store = storeOf(box);
  await store.create({ title: 'Urgent (c++)', priority: 'critical', labels: ['api'] });
  const back = await store.create({ title: 'Back', stage: 'implementation', route: 'light', status: 'in-review' });
  const across = await store.create({ title: 'Across', stage: 'test-design', priority: 'low' });
  await store.edit(back.id, (ticket) => {
    advance(ticket);
    moveBack(ticket, 'implementation', 'red');
    pass(ticket, 'fixed');
    moveBack(ticket, 'implementation', 'red again');
  });
  await store.edit(across.id, (ticket) => reportHorizontal(ticket, 'a gap'));
  const server = await dashboard(box);
  const board = async (input) => (await server.call('ui_board', input)).body;
  const titles = async (input) => (await board(input)).columns.flatMap(({ cards }) => cards.map(({ title }) => title));

  expect(await titles({})).toEqual(['Across', 'Urgent (c++)', 'Back']);
  expect(await titles({ limit: 1 })).toEqual(['Across']);
  expect(await titles({ search: '(C++ urgent' })).toEqual(['Urgent (c++)']);
  expect(await titles({ search: 'priority' })).toEqual([]);
  expect(await titles({ label: 'api', priority: 'low' })).toEqual([]);
  expect(await titles({ attention: true })).toEqual(['Across']);
  expect(await board({ columns: 'stage' })).toMatchObject({
    warnings: [expect.stringContaining('T-900.md cannot be read')],
    sendBacks: [
      { from: 'test-design', to: 'design', count: 1 },
      { from: 'test-requirements', to: 'implementation', count: 2 },
    ],
  });
});

test('other commands load none of the server, and the page ships with its notices', () => {
  const loaded = new Set(['cli.js']);
  for (const file of loaded) {
    const imports = readFileSync(builtFile(file), 'utf8').matchAll(/(?:import|from)"\.\/(.+?)"/g);
    for (const [, name] of imports) loaded.add(name);
  }
  const holders = readdirSync(builtFile('')).filter(
    (file) => file.endsWith('.js') && readFileSync(builtFile(file)).includes('foreign-origin'),
  );
  expect(loaded.size).toBeGreaterThan(1);
  expect(holders).toEqual([expect.stringMatching(/^serve-/)]);
  expect(loaded).not.toContain(holders[0]);
  expect(readFileSync(builtFile('../THIRD_PARTY_NOTICES.md'), 'utf8')).toMatch(/^## preact /m);
});
