import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitFor } from '../fleet/fixture.ts';
import { scriptAgent } from '../support/agent.ts';
import { addTickets } from '../support/fleet.ts';
import { opencodeSandbox } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { openTerminal } from '../support/tui.ts';

test.skipIf(lacks('tmux'))("the TUI signals a blocked ticket and the fleet's end", async () => {
  const { box } = await opencodeSandbox();
  scriptAgent(box, { implement: { run: waitFor('go'), write: { 'login{ticket}.js': '1' } } });
  await addTickets(box, [{}, {}], { fleet: { maxSendBacks: 0 } });
  box.configure({ verify: ['! ls | grep T-002'], review: { maxRefinements: 0 } });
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

  writeFileSync(join(box.home, 'go'), '');

  await terminal.shows('1 ticket landed');
  await expect
    .poll(() =>
      read('written')
        .match(/(?<=\]9;)[^\p{Cc}]*/gu)
        ?.join('\n'),
    )
    .toMatch(/T-002 is blocked.*fleet (?:fell short|failed)/s);

  await terminal.enter('/fleet status');
  await terminal.shows(/Landed, not accepted +T-001 +\/fleet accept/);
  await terminal.enter('/fleet');
  await terminal.shows('lists every verb');
  await terminal.enter('/orch_status');
  await terminal.shows(/10 +Part 1 +landed/);
});
