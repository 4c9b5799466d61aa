import { expect, test } from 'vitest';
import { editsSurviveKillAt } from './edit-after-kill.ts';

const WRITING = /"isCoding":true/;

test.each([
  ["just before the coder's first turn", WRITING, 1],
  ["just after the coder's last turn", /^\{"type":"turn-ended"/, 3],
  ['as the best round is put back', WRITING, 3],
])("after a kill %s, the user's edits stay", async (_, line, nth) => {
  expect(await editsSurviveKillAt(line, nth)).toBe(true);
});
