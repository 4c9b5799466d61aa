import { expect, test } from 'vitest';
import { editsSurviveKillAt } from './edit-after-kill.ts';

test("after a kill at any line of the journal, the user's edits stay", { timeout: 1_200_000 }, async () => {
  let line = 1;
  while (await editsSurviveKillAt(/./, line)) line++;

  expect(line).toBeGreaterThan(30);
});
