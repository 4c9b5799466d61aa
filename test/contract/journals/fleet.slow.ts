import { test } from 'vitest';
import { expectSameEnding, FLEET_STEP, testCuts } from './resume.ts';

testCuts('fleet', { step: FLEET_STEP });

test("a job goes on when its ticket's stage is a move ahead of the ticket's history", () =>
  expectSameEnding('fleet', { after: 'T-001 value move-2' }));
