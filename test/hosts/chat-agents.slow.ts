import { expect, test } from 'vitest';
import { opencodeSandbox, opencodeV1Sandbox } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { openTerminal } from '../support/tui.ts';

test.skipIf(lacks('tmux')).each([
  ['v2', opencodeSandbox],
  ['v1', opencodeV1Sandbox],
])("in the TUI of %s, project-manager and orchestrator can be chosen as the chat's agent", async (_, setUp) => {
  const { box, model } = await setUp();
  await box.lemnos('init', '--with', 'pm');
  const tui = openTerminal(box, 'opencode; echo opencode has ended; sleep 600');
  await tui.shows(/Build · standard/);

  for (const [name, instructions, tool] of [
    ['project-manager', 'You write down what people want', 'task_create'],
    ['orchestrator', "by starting Lemnos's workflows", 'workflow_start'],
  ]) {
    // In one call, because opencode forgets its leader key after a moment.
    tui.press('C-x', 'a');
    await tui.shows(/(?=.*project-manager)(?=.*orchestrator)/s);
    expect(tui.screen()).not.toContain('reviewer');
    tui.press(name);
    await tui.shows(/^(?!.*\bplan\b)/s);
    tui.press('Enter');
    await tui.shows(new RegExp(`${name} · standard`, 'i'));
    await tui.enter(`Hello, ${name}.`);
    await expect
      .poll(() => model.turns('chat').findLast(({ tools }) => tools.length))
      .toMatchObject({ system: expect.stringContaining(instructions), tools: expect.arrayContaining([tool]) });
    // The next keys must not arrive while the turn is ending.
    await tui.shows(new RegExp(`Hello, ${name}.*Understood\\..*${name} · standard · `, 'is'));
  }

  // opencode writes to its folders until it has ended.
  tui.press('C-d');
  await tui.shows('opencode has ended');
});
