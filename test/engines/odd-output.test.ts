import { expect, test } from 'vitest';
import * as z from 'zod';
import { commandEngine } from '../../lib/engines/command.ts';
import { headlessTurn } from '../../lib/engines/headless.ts';
import { sandbox } from '../support/index.ts';

const turn = () => ({
  step: 'implement',
  prompt: 'Go',
  agent: { name: 'coder' },
  access: 'write',
  directory: sandbox().root,
  signal: new AbortController().signal,
  onActivity() {},
  onUsage() {},
});

test('a line that only looks like an event is passed over', async () => {
  const command = ['sh', '-c', `echo '{ from a wrapper }'; echo '{"reply":"Done"}'`];
  const reader = { schema: z.object({ reply: z.string() }), read: ({ reply }) => reply, conversation() {} };
  expect(await headlessTurn(turn(), () => ({ command, reader }))).toBe('Done');
});

test('a usage file that is too large ends the turn, and is named', async () => {
  const engine = commandEngine(['sh', '-c', 'yes | head -c 2000000 > "$LEMNOS_USAGE_FILE"; sleep 600']);
  await expect(engine.run(turn())).rejects.toThrow('usage.json');
});
