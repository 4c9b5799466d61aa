import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, test } from 'vitest';
import { builtFile } from '../../lib/base/package.ts';
import { openProject } from '../../lib/base/project.ts';
import { openStore } from '../../lib/tickets/store.ts';
import { sandbox } from '../support/index.ts';
import { FOLDER, shop, ticketText } from './support.ts';

const folderFor = (directory, name) => openStore(openProject(directory), { name }).folder.location.folder;

describe('the place of the store', () => {
  test("is named after the repository, or after the store's only project", () => {
    const box = sandbox();
    expect(folderFor(box.root)).toBe(box.path('.opencode/tasks/my projét'));
    box.write({ '.harness/tasks/old/T-001.md': ticketText('T-001'), 'src/a.js': '' });
    expect(folderFor(box.path('src'))).toBe(box.path('.harness/tasks/old'));
    box.configure({ tickets: { root: 'work' } });
    expect(folderFor(box.root, 'two')).toBe(box.path('work/two'));
  });

  test('is the main checkout, from a worktree of a monorepo package too', () => {
    const box = sandbox({ 'packages/web/.lemnos/config.json': '{}' });
    const worktree = join(box.base, 'elsewhere');
    box.git('worktree', 'add', '--quiet', worktree);
    expect(folderFor(worktree)).toBe(box.path('.opencode/tasks/my projét'));
    expect(folderFor(join(worktree, 'packages/web'), 'web')).toBe(box.path('packages/web/.opencode/tasks/web'));
  });

  test('cannot be left through a project name, an id or a prefix', async () => {
    const { box, call, on } = shop({ '.opencode/tasks/outside.md': ticketText('outside') });
    expect(folderFor(box.root, '../../x')).toBe(box.path('.opencode/tasks/.._.._x'));
    for (const name of ['..', ' ', 'a\0']) expect(() => folderFor(box.root, name)).toThrow('cannot name a project');
    expect((await call('create', { title: 'A', id_prefix: '../_X' })).id).toBe('X-001');
    await expect(on('../outside', 'get')).rejects.toThrow('There is no ticket');
  });

  test('is not created by reading, or by a refusal', async () => {
    const { box, call, on } = shop();
    expect(await call('list')).toEqual([]);
    expect(await call('claim', { role: 'developer' })).toBeNull();
    await expect(on('T-001', 'add_comment', { comment: 'x' })).rejects.toThrow('There is no ticket');
    expect(box.exists('.opencode')).toBe(false);
  });
});

describe('damage', () => {
  test('in one file is named, and hides no other', async () => {
    const { call, on, warnings } = shop({
      [`${FOLDER}/T-001.md`]: 'oops',
      [`${FOLDER}/T-002.md`]: ticketText('T-002'),
    });
    expect(await call('list')).toMatchObject([{ id: 'T-002' }]);
    expect(warnings).toEqual([expect.stringContaining('T-001.md cannot be read')]);
    await expect(on('T-001', 'update', { title: 'x' })).rejects.toThrow('T-001.md cannot be read');
  });

  test('in _meta.json is never written over', async () => {
    const meta = `${FOLDER}/_meta.json`;
    const { box, call, warnings } = shop({ [meta]: '{"seq":', [`${FOLDER}/_archive/T-007.md`]: ticketText('T-007') });
    expect((await call('create', { title: 'A' })).id).toBe('T-008');
    expect(warnings).toEqual([expect.stringContaining('_meta.json')]);
    await expect(call('plan_sprint')).rejects.toThrow('_meta.json cannot be read');
    expect((await call('doctor', { fix: true })).ok).toBe(false);
    expect(box.read(meta)).toBe('{"seq":');
  });

  test('is not done to a file in another encoding, or past the size limit', async () => {
    const { box, call, on, warnings } = shop({ [`${FOLDER}/T-002.md`]: ticketText('T-002', '', 'x'.repeat(2 ** 20)) });
    writeFileSync(box.path(`${FOLDER}/T-001.md`), ticketText('T-001', '', 'café'), 'latin1');
    await expect(on('T-001', 'update', { title: 'x' })).rejects.toThrow('not UTF-8');
    await expect(call('create', { title: 'A', description: 'x'.repeat(2 ** 20) })).rejects.toThrow('over the limit');
    expect(await call('list')).toMatchObject([{ id: 'T-001' }]);
    expect(warnings).toEqual([expect.stringContaining('over the limit')]);
  });
});

test('16 processes at once lose no write, and repeat no id or claim', async () => {
  const planned = Array.from({ length: 12 }, (_, index) => `P-${index}`);
  const files = planned.map((id) => [`${FOLDER}/${id}.md`, ticketText(id, 'status: sprint-backlog\n')]);
  const { box, call, on } = shop(Object.fromEntries(files));
  const results = await Promise.all(
    Array.from({ length: 16 }, async (_, worker) => {
      const created = await box.json('ticket', 'create', '--title', `By ${worker}`);
      const claimed = await box.json('ticket', 'claim', '--role', 'developer', '--by', `w${worker}`);
      await box.json('ticket', 'add-comment', 'P-0', '--comment', `From ${worker}`);
      return { created: created.id, claimed: claimed?.id };
    }),
  );
  expect(new Set(results.map(({ created }) => created)).size).toBe(16);
  expect(results.flatMap(({ claimed }) => claimed ?? []).sort()).toEqual(planned.sort());
  expect(new Set((await on('P-0', 'get')).comments.map(({ text }) => text)).size).toBe(16);
  expect(await call('list')).toHaveLength(28);
});

test('kill -9 in mid-write leaves whole files and a free lock', async () => {
  const { box, call, on } = shop({ [`${FOLDER}/T-001.md`]: ticketText('T-001') });
  for (const delay of [0, 3, 7, 15]) {
    const args = [builtFile('lemnos.cjs'), 'mcp', '--tools', 'tasks'];
    const transport = new StdioClientTransport({ command: process.execPath, args, cwd: box.root, env: box.env });
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transport);
    const write = (letter) =>
      client.callTool({ name: 'task_update', arguments: { ticket_id: 'T-001', description: letter.repeat(400_000) } });
    const writes = [...'abcdefgh'].map(write);
    await Promise.race(writes);
    await sleep(delay);
    process.kill(transport.pid, 'SIGKILL');
    await Promise.allSettled(writes);
    const { description } = await on('T-001', 'add_comment', { comment: 'Still here' });
    expect(description).toBe(description[0].repeat(400_000));
  }
  expect(await call('list')).toMatchObject([{ id: 'T-001', comments: { length: 4 } }]);
});
