// What the scripted model says in the demo. It is a script: it reads nothing and decides nothing.
import * as replies from '../test/support/replies.ts';
import type { Script } from '../test/support/script.ts';

export const REQUEST = 'greet() should take several names, and join them as people do: "Hello, Ada, Grace and Linus!"';

const CHECKLIST = ['greet takes several names', 'Tests cover one, two and three names'];

const greet = (list: string) => `export function greet(...names) {\n  return \`Hello, \${${list}}!\`;\n}\n`;

const TESTS = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { greet } from '../src/greet.js';

test('joins several names', () => {
  assert.equal(greet('Ada', 'Grace'), 'Hello, Ada and Grace!');
  assert.equal(greet('Ada', 'Grace', 'Linus'), 'Hello, Ada, Grace and Linus!');
});
`;

/** The plan fails its first review and the code its first check, to show both loops. */
export const SCRIPT: Script = {
  task: replies.task({
    title: 'Greet several people',
    problem: 'greet() takes one name, so callers join lists themselves, each in their own way.',
    requirements: ['greet() takes one or more names', 'The last two are joined with "and", and the rest with commas'],
    outcome: 'Callers pass names, and get a natural greeting.',
  }),
  architecture: replies.architecture('One pure function in src/greet.js, built on Intl.ListFormat.'),
  plan: replies.plan('Give greet() a rest parameter.', [`[ ] ${CHECKLIST[0]}`]),
  'review-plan': [
    replies.planReview(82, [{ kind: 'implementation', text: 'No test is planned.' }]),
    replies.planReview(94),
  ],
  'refine-plan': replies.plan(
    'Give greet() a rest parameter, and test it.',
    CHECKLIST.map((item) => `[ ] ${item}`),
  ),
  implement: { write: { 'src/greet.js': greet("names.join(', ')"), 'test/several.test.js': TESTS } },
  fix: { write: { 'src/greet.js': greet("new Intl.ListFormat('en-GB').format(names)") } },
  'review-code': replies.codeReview(96, [], CHECKLIST),
};
