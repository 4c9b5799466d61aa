import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../lib/base/config.ts';
import { builtFile } from '../../lib/base/package.ts';
import { sandbox } from '../support/index.ts';
import { opencodeSandbox } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { openTerminal } from '../support/tui.ts';

const INIT = `'${process.execPath}' '${builtFile('lemnos.cjs')}' init`;
const ENDED = /ended with \d/;
const atTerminal = (box, line = INIT) => openTerminal(box, `${line}; echo ended with $?; sleep 600`);

describe.skipIf(lacks('tmux'))('at a terminal', () => {
  test('a first init shows what it found and maps the tiers, and a second asks nothing', async () => {
    const { box } = await opencodeSandbox({ 'package.json': '{ "scripts": { "test": "node --test" } }' });
    const terminal = atTerminal(box, `${INIT} && ${INIT}`);
    await terminal.shows(/Engines +opencode \d.*Models +4 models of scripted.*Checks +npm.* test.*medium tier.*skips/s);

    await terminal.enter('claude');
    await terminal.shows(/could be scripted\/claude-\w+, scripted\/claude-.*skips/s);
    await terminal.enter('sonnet');
    await terminal.shows(/high tier \(architect.*skips/s);
    await terminal.enter('nonesuch');
    await terminal.shows(/No model is called "nonesuch".*skips/s);
    terminal.press(/(\d)\. scripted\/grok-code/.exec(terminal.screen())[1]);
    terminal.press('Enter');

    await terminal.shows(/medium tier runs on scripted\/claude-sonnet.*set up already.*ended with 0/s);
    expect(loadConfig(box.root).tiers).toEqual({ medium: 'scripted/claude-sonnet', high: 'scripted/grok-code' });
    expect(box.read('.lemnos/config.json')).toContain('Comments are welcome');
  });

  test.each([
    ['C-c', false],
    ['C-d', true],
  ])('%s maps nothing', async (key, installs) => {
    const box = sandbox();
    box.configure({ engine: { type: 'command', command: ['true'] } });
    const terminal = atTerminal(box, `trap : INT; ${INIT}`);
    await terminal.shows(/Checks +None found.*skips/s);
    terminal.press(key);
    await terminal.shows(ENDED);
    expect([box.exists('.opencode'), loadConfig(box.root).tiers]).toEqual([installs, {}]);
  });

  test.each([
    ['tiers that are mapped', { engine: { type: 'command', command: ['true'] }, tiers: { high: 'a/b' } }, 'high: a/b'],
    ['an engine that is missing', {}, 'Cannot find opencode'],
  ])('with %s, it says so and asks nothing', async (_, settings, shown) => {
    const box = sandbox({ '.lemnos/config.json': JSON.stringify(settings) });
    const terminal = atTerminal(box);
    await terminal.shows(ENDED);
    expect([terminal.screen(), box.exists('.opencode')]).toEqual([expect.stringContaining(shown), true]);
  });
});

test('without a terminal, init asks nothing', async () => {
  const box = sandbox();
  box.configure({ engine: { type: 'command', command: ['true'] } });
  expect(await box.lemnos('init')).toMatchObject({ exitCode: 0, stderr: '' });
  expect(loadConfig(box.root).tiers).toEqual({});
});
