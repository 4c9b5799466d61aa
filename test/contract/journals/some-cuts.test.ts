// The slow suite has the other cuts.
import { test } from 'vitest';
import { expectSameEnding } from './resume.ts';

test.each([
  ['decompose', { before: 'value created' }],
  ['plan-panel', { after: 'round plan-1' }],
  ['orch', { after: 'turn-ended review-code-2' }],
  ['fleet', { after: 'T-002 turn-ended 6-test-requirements/review-stage' }],
  ['revise', { after: 'turn-ended revise-task' }],
  ['quick', { after: 'round code-1' }],
])('a recorded run of %s goes on from %o', (name, point) => expectSameEnding(name, point));
