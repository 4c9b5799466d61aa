import { execa } from 'execa';
import { expect, test } from 'vitest';
import { builtFile } from '../../../lib/base/package.ts';
import { connectMcp } from '../../support/mcp.ts';
import { FOLDER, PLAN, shop, taskText } from '../../tickets/support.ts';

const SERVE = [builtFile('lemnos.cjs'), 'mcp', '--tools', 'tasks'];

const connect = async (box) => (await connectMcp(box, 'tasks')).client;

test('the official client takes a mapped ticket from claim to done', async () => {
  const { box } = shop({ '.task/0010-cart.md': taskText('Cart'), '.plan/0010-cart.md': PLAN });
  await box.lemnos('to-tickets', '.task/0010-cart.md');
  const client = await connect(box);
  const call = async (verb, input) => {
    const { content } = await client.callTool({ name: `task_${verb}`, arguments: { project: 'shop', ...input } });
    expect(content).toHaveLength(1);
    return JSON.parse(content[0].text);
  };
  const ticket_id = 'T-001';

  expect(await call('claim', { role: 'developer' })).toBeNull();
  await call('plan_sprint', { ticket_ids: [ticket_id] });
  expect(await call('claim', { role: 'developer', by: 'ada' })).toMatchObject({ id: ticket_id, assignee: 'ada' });
  await call('update', { ticket_id, status: 'in-review' });
  expect(await call('advance', { ticket_id })).toMatchObject({ stage: 'test-requirements' });
  await call('plan_sprint', { sprint_id: 'S-01', ticket_ids: [ticket_id] });
  await call('claim', { role: 'tester' });
  await call('update', { ticket_id, status: 'done' });
  expect(box.read(`${FOLDER}/T-001.md`)).toContain('\nstatus: done\n');
});

test('the tool list is small, and each kind of failure has its own form', async () => {
  const client = await connect(shop({ [`${FOLDER}/T-009.md`]: 'damaged' }).box);
  const { tools } = await client.listTools();
  expect(tools).toHaveLength(27);
  expect(JSON.stringify(tools).length).toBeLessThan(12_000);

  await expect(client.callTool({ name: 'task_create', arguments: { title: 5 } })).rejects.toMatchObject({
    code: -32602,
  });
  await expect(client.callTool({ name: 'task_fly' })).rejects.toMatchObject({ code: -32602 });
  expect(await client.callTool({ name: 'task_get', arguments: { ticket_id: 'T-001' } })).toMatchObject({
    isError: true,
  });
  const { content } = await client.callTool({ name: 'task_list' });
  expect(content).toMatchObject([{ text: '[]' }, { text: expect.stringContaining('T-009.md cannot be read') }]);
});

test('the server answers what it was asked before it ends, and fails on a dead pipe', async () => {
  const { box } = shop();
  const params = { name: 'task_create', arguments: { title: 'Last' } };
  const request = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`;
  const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false };
  expect(await execa(process.execPath, SERVE, { ...options, input: request })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('T-001'),
  });

  const server = execa(process.execPath, SERVE, options);
  server.stdout.destroy();
  server.stdin.write(request);
  expect((await server).exitCode).toBe(1);
});

test('an unknown tool set is refused by name', async () => {
  const result = await shop().box.lemnos('mcp', '--tools', 'tasks,nope');
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no tool set "nope"') });
});
