import { expect, test } from 'vitest';
import { listAssets } from '../../lib/base/assets.ts';
import { packageRoot } from '../../lib/base/package.ts';
import { Pack } from '../../lib/base/packs.ts';
import { isAlive } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { writtenPid } from '../support/index.ts';
import { openChat, opencodeSandbox, opencodeV1Sandbox, openV1Chat } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { openTerminal } from '../support/tui.ts';

test('v1 lists every agent and skill, its agents have our tools, and a task is written from the chat', async () => {
  const tools = [{ name: 'task_create', input: { title: 'From v1' } }];
  const { box, model } = await opencodeV1Sandbox({}, { chat: { tools, reply: 'Noted.' } });
  box.configure({ tiers: { high: 'scripted/grok-code' } });
  await box.lemnos('init', '--with', Pack.options.join(','));
  const chat = await openV1Chat(box);
  const [agents, skills] = [await chat.api('/agent'), await chat.api('/skill')];

  await chat.say('We need a lockout.');
  await chat.type('/auto_task it\'s "urgent" $(touch pwned)');

  expect(agents.map(({ name }) => name)).toEqual(expect.arrayContaining(listAssets(packageRoot, 'agents')));
  expect(skills.map(({ name }) => name)).toEqual(expect.arrayContaining(listAssets(packageRoot, 'skills')));
  const reviewer = agents.find(({ name }) => name === 'reviewer');
  const may = (tool) => reviewer.permission.findLast(({ permission }) => [tool, '*'].includes(permission)).action;
  expect([reviewer.model.modelID, ...['edit', 'bash', 'grep'].map(may)]).toEqual([
    'grok-code',
    'deny',
    'deny',
    'allow',
  ]);
  expect(await box.json('ticket', 'get', 'T-001')).toMatchObject({ title: 'From v1' });
  expect(model.turns('task')[0].prompt).toMatch(
    /User: We need a lockout.\n\nAssistant: Noted\..*it's "urgent" \$\(touch pwned\)/s,
  );
  expect(box.exists('pwned')).toBe(false);
});

test.skipIf(lacks('tmux'))("in v1's TUI, a toast shows the run and /orch_stop ends it", async () => {
  const { box } = await opencodeV1Sandbox(withPlan, { implement: { run: 'echo $$ > pid; sleep 600' } });
  await box.lemnos('init');
  const tui = openTerminal(box, 'opencode');
  await tui.shows('Build · standard');

  await tui.enter('/orch 10');
  await tui.shows('implement, round 1');
  const pid = await writtenPid(box);
  await tui.enter('/orch_stop');

  await tui.shows('/orch: Stopped on request.');
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test("the file for v1 names no machine, does no harm in a teammate's v2, and is uninstalled", async () => {
  const LOADER = '.opencode/plugins/lemnos-v1.js';
  const { box: old } = await opencodeV1Sandbox();
  await old.lemnos('init');
  const { box } = await opencodeSandbox({ [LOADER]: old.read(LOADER) });
  await box.lemnos('init');

  expect(old.read(LOADER)).not.toContain(packageRoot);
  expect(await (await openChat(box)).type('/auto_task a login')).toContain('.task/0010');
  await old.lemnos('uninstall');
  expect(old.git('status', '--porcelain', '--ignored')).toBe('');
});
