// The slow suite has the other cuts.
import { test } from 'vitest';
import { expectSameEnding } from './resume.ts';

test.each([
  ['decompose', { before: 'value created' }],
  ['plan-panel', { after: 'round plan-1' }],
  ['orch', { after: 'turn-ended review-code-2' }],
  ['fleet', { after: 'T-002 turn-ended 6-test-requirements/review-stage' }],
])('a run of %s that the first release began goes on from %o', expectSameEnding);
