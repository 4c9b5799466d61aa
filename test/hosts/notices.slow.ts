import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addTickets } from '../support/fleet.ts';
import { opencodeSandbox } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { openTerminal } from '../support/tui.ts';

test.skipIf(lacks('tmux'))("the TUI signals a fleet's permission request and its end, as notify does", async () => {
  const permissions = [{ action: 'shell', resource: '*', effect: 'ask' }];
  const { box } = await opencodeSandbox({}, { implement: { run: 'echo 1 > login.js' } }, { permissions });
  await addTickets(box, [{}]);
  box.configure({ notify: { command: 'cat >> "$HOME/sent"' } });
  await box.lemnos('init');
  Object.assign(box.env, {
    OPENCODE_CLI_CONFIG_CONTENT: JSON.stringify({ attention: { notifications: true } }),
    OPENTUI_NOTIFICATION_PROTOCOL: 'osc9',
  });
  const read = (name) => (existsSync(join(box.home, name)) ? readFileSync(join(box.home, name), 'utf8') : '');
  const terminal = openTerminal(box, 'opencode --standalone');
  await terminal.shows('Build · standard');
  terminal.record(join(box.home, 'written'));

  await terminal.enter('/fleet run');
  await terminal.shows('/fleet ·');
  // opencode notifies only while its window has lost the focus.
  terminal.press('\x1b[O');

  await expect.poll(() => read('written')).toMatch(/\]9;[^\n]*T-001 waits for a permission/);
  const [{ permission_id }] = await box.json('fleet', 'permissions');
  await box.lemnos('fleet', 'permissions-answer', permission_id, 'once');
  await expect.poll(() => read('written')).toMatch(/\]9;[^\n]*fleet passed/);
  await expect.poll(() => read('sent')).toMatch(/"permission".*\n.*"ended"/);
  expect(read('sent')).not.toContain('login.js');

  await terminal.enter('/fleet status');
  await terminal.shows(/Landed, not accepted +T-001 +\/fleet accept/);
  await terminal.enter('/fleet');
  await terminal.shows('lists every verb');
  await terminal.enter('/orch_status');
  await terminal.shows(/Part 1 +landed/);
  console.log(terminal.screen());
});
