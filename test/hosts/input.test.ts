import { expect, test, vi } from 'vitest';
import { loadConfig } from '../../lib/base/config.ts';
import { splitLines } from '../../lib/base/lines.ts';
import { runSlashCommand } from '../../lib/hosts/opencode/slash-command.ts';
import { createLemnos } from '../../lib/index.ts';
import { scriptAgent } from '../support/agent.ts';
import { withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';

test('a key in another spelling counts, and one that means nothing is named', async () => {
  const box = sandbox(withTask);
  const warnings = [];
  const lemnos = createLemnos({ directory: box.root, warn: (message) => warnings.push(message) });
  expect(await lemnos.call('to_tickets', { file: '10', dryRun: true, colour: 1 })).toMatchObject({ dryRun: true });
  expect([box.exists('.opencode'), warnings]).toEqual([false, ['to_tickets takes no "colour", so that was ignored.']]);
});

test('text that looks like a flag stays text, and a flag that lacks its value is bad usage', async () => {
  const box = sandbox();
  expect(await box.json('ticket', 'create', '--title', '-Very slow')).toMatchObject({ title: '-Very slow' });
  expect((await box.lemnos('status', '--dir')).exitCode).toBe(2);
});

test('in a chat, --help starts no run, and --dir is refused', async () => {
  const box = sandbox();
  const agent = scriptAgent(box);
  expect((await runSlashCommand('auto_task', '--help', { directory: box.root })).text).toMatch(/^Usage: \/auto_task/);
  expect(await runSlashCommand('orch_status', '--dir ..', { directory: box.root })).toMatchObject({ refused: true });
  expect(agent.calls()).toEqual([]);
});

test('a mistyped project, role or tool set is pointed out', async () => {
  const box = sandbox();
  scriptAgent(box);
  await box.lemnos('ticket', 'create', '--project', 'shop', '--title', 'A');
  expect((await box.lemnos('ticket', 'list', '--project', 'shpo')).stderr).toContain(
    'shpo is new. There is already: shop',
  );
  box.configure({ agents: { codr: 'executor' } });
  expect((await box.lemnos('doctor')).stdout).toContain('agents.codr in the config is no role');
  box.configure({ tools: ['task'] });
  expect((await box.lemnos('status')).stderr).toMatch(/tools\.0: .*"tasks"/);
});

test("a project's settings mix with the user's, but for an engine's", () => {
  const box = sandbox();
  const own = { forge: { remote: 'upstream' }, engine: { type: 'claude', command: ['mine'] } };
  box.write({ '../settings/lemnos/config.json': JSON.stringify(own) });
  box.configure({ forge: { type: 'gitlab' }, engine: { type: 'codex' } });
  vi.stubEnv('XDG_CONFIG_HOME', box.path('../settings'));
  const { forge, engine } = loadConfig(box.root);
  vi.unstubAllEnvs();
  expect([forge, engine]).toEqual([{ remote: 'upstream', type: 'gitlab' }, { type: 'codex' }]);
});

test('only a newline ends a line', () => {
  const lines = [];
  ['a\u2028', 'b\nc', '\n\nd'].forEach(splitLines((line) => lines.push(line)));
  expect(lines).toEqual(['a\u2028b', 'c', '']);
});
