import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { killAtLine } from '../support/kills.ts';
import { codeReview } from '../support/replies.ts';

/** Longer than an agent of a killed run is given to die, as any person takes. */
export const PAUSE_MS = 2500;

/**
 * Kills a run whose first round is put back in the end. The user then adds, changes and deletes a file, and neither
 * `resume` nor `undo` may take that back. False if the run ended before the line.
 */
export async function editsSurviveKillAt(line: RegExp, nth: number) {
  const box = sandbox({ ...withPlan, 'changed.js': 'old\n', 'deleted.js': 'old\n' });
  scriptAgent(box, {
    implement: { write: { 'login.js': '1\n' } },
    fix: { write: { 'worse.js': '1\n' } },
    'review-code': codeReview(80),
  });
  box.configure({ verify: ['! test -e worse.js'], review: { maxRefinements: 1 } });
  if (!(await killAtLine(box, ['orch', '10'], line, nth))) return false;
  await sleep(PAUSE_MS);
  box.write({ 'added.js': 'mine\n', 'changed.js': 'mine\n' });
  rmSync(box.path('deleted.js'));
  const scripts = () => box.list('.').flatMap((file) => (file.endsWith('.js') ? `${file}: ${box.read(file)}` : []));
  const mine = ['added.js: mine\n', 'changed.js: mine\n'];

  await box.lemnos('resume');
  const resumed = scripts().filter((file) => !file.startsWith('worse.js'));
  expect(resumed, `resumed after line ${nth}`).toEqual([...mine, 'login.js: 1\n']);
  await box.lemnos('undo');
  expect(scripts(), `undone after line ${nth}`).toEqual(mine);
  return true;
}
