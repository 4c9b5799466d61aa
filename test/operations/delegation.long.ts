import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { isAlive } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox, writtenPid } from '../support/index.ts';
import { connectMcp } from '../support/mcp.ts';
import { startModel } from '../support/model.ts';
import { opencodeSandbox, opencodeV1Sandbox } from '../support/opencode.ts';
import { installOfflineClaude, installOfflineCodex } from '../support/other-programs.ts';

const SPACED = 'Sisyphus the Worker';
const PLUGIN = {
  '.opencode/plugins/more.js': `export default {
    id: 'more',
    server: async () => ({ config: async (config) => { config.agent = { ...config.agent, '${SPACED}': { prompt: 'Roll the stone.' } }; } }),
    setup: async (context) => { await context.agent.transform((agents) => agents.update('${SPACED}', (agent) => { agent.system = 'Roll the stone.'; })); },
  };`,
};

test.each([
  ['v2', opencodeSandbox],
  ['v1', opencodeV1Sandbox],
])("on %s, a plugin's agent runs a task and goes on in its session", async (_, setUp) => {
  const chat = [{ write: { 'a.txt': 'one\ntwo\n' }, run: 'echo ran', reply: 'Wrote it.' }, 'Still here.'];
  const { box, model } = await setUp({ ...PLUGIN, 'notes.md': '1' }, { chat });
  const { call } = await connectMcp(box, 'delegation');

  const first = await call('opencode', {
    prompt: 'Write a.txt',
    agent: SPACED,
    files: ['notes.md'],
    wait_seconds: 120,
  });
  const second = await call('opencode', {
    action: 'session',
    session_id: first.session.id,
    prompt: 'And?',
    wait_seconds: 120,
  });

  expect(first).toMatchObject({
    status: 'completed',
    exit_code: 0,
    text: 'Wrote it.',
    agent_used: SPACED,
    tool_calls: 2,
    files_changed: 1,
    tool_results: [{ tool: 'write' }, { input: { command: 'echo ran' }, output: expect.stringContaining('ran') }],
    file_diffs: [{ path: 'a.txt', type: 'added', additions: 2, deletions: 0 }],
    cost_usd: 0.0135,
  });
  expect(second).toMatchObject({
    text: 'Still here.',
    session_id: first.session.id,
    files_changed: 0,
    cost_usd: 0.0045,
  });
  expect(model.turns().map(({ system }) => system.includes('Roll the stone.'))).toEqual([true, true]);
  expect(model.turns()[0].prompt).toContain(box.path('notes.md'));
});

test('a long task is polled and stopped, and a slow one times out', async () => {
  const { box } = await opencodeSandbox({}, { chat: [{ run: 'echo $$ > pid; sleep 600' }, { hang: true }] });
  const { call } = await connectMcp(box, 'delegation');

  const { run_id, status } = await call('opencode', { prompt: 'Slow', wait_seconds: 0 });
  const pid = await writtenPid(box);

  expect([status, (await call('opencode', { action: 'status', run_id, wait_seconds: 0 })).status]).toEqual([
    'running',
    'running',
  ]);
  expect(await call('opencode', { action: 'stop' })).toEqual({ status: 'stopped', run_ids: [run_id] });
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect(await call('opencode', { action: 'status', run_id })).toMatchObject({ status: 'stopped' });
  expect(await call('opencode', { prompt: 'Slower', timeout: 1 })).toMatchObject({ status: 'timeout' });
});

test('what is missing is an error, except the default agent', async () => {
  const { box, model } = await opencodeSandbox({ ...PLUGIN, ...withPlan });
  box.configure({ agents: { delegate: 'gone' } });
  const { call } = await connectMcp(box, 'delegation');

  await expect(call('opencode', { prompt: 'x', directory: 'nowhere' })).rejects.toThrow('is not a folder');
  await expect(call('opencode', { prompt: 'x', files: ['no.md'] })).rejects.toThrow('no.md does not exist');
  await expect(call('opencode', { prompt: 'x', agent: 'nobody' })).rejects.toThrow(`Agents: ${SPACED}, architect`);
  expect(model.requests).toEqual([]);
  expect(await call('opencode', { prompt: 'x' })).toMatchObject({
    agent_used: 'build',
    note: expect.stringContaining('"gone"'),
  });
  expect(await call('opencode', { action: 'agents' })).toMatchObject({
    opencode_available: true,
    agents: expect.arrayContaining(['build', SPACED]),
    oh_my_opencode_installed: true,
  });
  expect((await box.lemnos('orch', '10', SPACED)).stderr).toContain(`implement, round 1: ${SPACED}`);
});

describe('init --host', () => {
  test.each([
    ['claude', installOfflineClaude],
    ['codex', installOfflineCodex],
  ])('prints the entry, and with --add the real %s lists it', async (host, install) => {
    const box = sandbox();
    const model = await startModel();
    onTestFinished(() => model.stop());
    install(box.env, model.url);
    const listed = () =>
      execa(host, ['mcp', 'get', 'lemnos'], {
        cwd: box.root,
        env: box.env,
        extendEnv: false,
        reject: false,
        stdin: 'ignore',
      });

    expect((await box.lemnos('init', '--host', host)).stdout).toMatch(/--add.*lemnos.*mcp.*opencode-delegation/s);
    expect((await listed()).failed).toBe(true);
    expect((await box.json('init', '--host', host, '--add')).files).toHaveLength(1);
    expect((await box.json('init', '--host', host, '--add')).files).toEqual([]);
    expect((await listed()).stdout).toContain('lemnos');
  });

  test.each(['# mine\nmodel: x', '# mine\nmcp_servers:\n', '# mine\nmcp_servers:\n  other:\n    command: x\n'])(
    "adds to Hermes's %j, and keeps it",
    async (mine) => {
      const box = sandbox();
      const file = join(box.home, '.hermes/config.yaml');
      mkdirSync(join(box.home, '.hermes'));
      writeFileSync(file, mine);
      await box.lemnos('init', '--host', 'hermes', '--add');
      const text = readFileSync(file, 'utf8');
      expect(text.startsWith(mine)).toBe(true);
      expect(parse(text).mcp_servers.lemnos).toEqual({ command: 'lemnos', args: ['mcp'] });
    },
  );
});
