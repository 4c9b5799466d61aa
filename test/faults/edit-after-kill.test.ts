import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';
import { editsSurviveKillAt, PAUSE_MS } from './edit-after-kill.ts';

const WRITING = /"isCoding":true/;

test.each([
  ["just before the coder's first turn", WRITING, 1],
  ["just after the coder's last turn", /^\{"type":"turn-ended"/, 3],
  ['as the best round is put back', WRITING, 3],
])("after a kill %s, the user's edits stay", async (_, line, nth) => {
  expect(await editsSurviveKillAt(line, nth)).toBe(true);
});

test("after a kill in a workflow's own command, undo takes back that command's files and not the user's", async () => {
  // The command writes for longer than an agent is given to die, so only a heartbeat can date the kill.
  const script =
    'test -e early.js && exit; echo 1 > early.js; sleep 3; echo 1 > late.js; touch "$HOME/ready"; sleep 600';
  const box = sandbox({
    '.lemnos/workflows/mine.mjs': `export default async (it) => { await it.exec('make', ['sh', '-c', '${script}']); };`,
  });
  scriptAgent(box);
  box.configure({ sandbox: { mode: 'off' } });
  const run = box.lemnos('run', 'mine');
  await expect.poll(() => existsSync(join(box.home, 'ready'))).toBe(true);
  run.kill('SIGKILL');
  await run;
  await sleep(PAUSE_MS);
  box.write({ 'mine.js': 'mine\n' });

  expect((await box.json('resume')).outcome).toBe('passed');

  expect([(await box.json('undo')).files, box.read('mine.js')]).toEqual([['early.js', 'late.js'], 'mine\n']);
});
