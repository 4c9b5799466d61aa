import { test } from 'vitest';
import { expectSameEnding, FLEET_STEP, testCuts } from './resume.ts';

testCuts('auto', { step: FLEET_STEP });
testCuts('auto-backlog', { step: FLEET_STEP, only: /replan/ });

test('a job that was killed just after it blocked its ticket is followed by a real second try', () =>
  expectSameEnding('auto', { before: 'T-002 finished' }));
