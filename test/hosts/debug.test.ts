import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';

const frameIn = (folder) => new RegExp(`^ +at .*/lib/${folder}/[\\w/-]+\\.ts:\\d+:\\d+`, 'm');

test('an error is one line, unless LEMNOS_DEBUG=1 asks for its stack in the TypeScript source', async () => {
  const box = sandbox();
  expect((await box.lemnos('ticket', 'get', 'T-404')).stderr).toMatch(/^lemnos: .*$/);
  expect(box.exists('../home/.local/state/lemnos/debug.log')).toBe(false);

  box.env.LEMNOS_DEBUG = '1';
  const { stdout, stderr } = await box.lemnos('ticket', 'get', 'T-404', '--json');
  expect(stderr).toMatch(frameIn('tickets'));
  expect(stderr.match(/^\[lemnos \d+ at /gm)).toHaveLength(1);
  expect(JSON.parse(stdout).error.message).not.toContain('.ts');
});

test('the stack of a run that fails in the background goes to the log', async () => {
  const box = sandbox();
  scriptAgent(box, { task: { exit: 1 } });
  box.configure({ maxAttempts: 1 });
  box.env.LEMNOS_DEBUG = '1';
  const log = '../home/.local/state/lemnos/debug.log';

  await box.json('start', 'task', 'add a login');

  await expect.poll(() => box.exists(log) && box.read(log)).toMatch(frameIn('runs'));
  await expect.poll(() => box.processes()).toEqual([]);
});
