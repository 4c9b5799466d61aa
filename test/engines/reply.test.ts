import { expect, test } from 'vitest';
import { replyOf } from '../../lib/engines/opencode/reply.ts';
import { V1Messages } from '../../lib/engines/opencode/v1/shapes.ts';
import { joinParts } from '../../lib/engines/reply-parts.ts';

test.each([
  ['in mid-word', ['{"text": "ha', 'lf"}'], '{"text": "half"}'],
  ['before a heading', ['# Plan\n\nOne.', '## Two'], '# Plan\n\nOne.\n## Two'],
  [
    'and repeats its line',
    ['One.\nThe store keeps every sess', 'The store keeps every session.'],
    'One.\nThe store keeps every session.',
  ],
  ['and begins again', ['Sure.\n# Plan\n\nOn', 'Again:\n# Plan\n\nOne.'], 'Again:\n# Plan\n\nOne.'],
])('joins a reply that was cut off %s', (_, parts, whole) => {
  expect(joinParts(parts)).toBe(whole);
});

const answer = (text, finish, ...more) => ({ type: 'assistant', finish, content: [{ type: 'text', text }, ...more] });

test("opencode's reply is its last answer, with the parts that were cut off before it in this turn", () => {
  const [user, goOn] = [{ type: 'user' }, { type: 'synthetic' }];
  const parts = [answer('A', 'length'), goOn, answer('B', 'error'), goOn, answer('C', 'stop')];
  expect(replyOf([user, answer('Old', 'length'), user, ...parts])).toBe('ABC');
  expect(replyOf([user, answer('I will write.', 'length', { type: 'tool' }), ...parts])).toBe('ABC');
  expect(() => replyOf([user, answer('Old', 'stop'), user])).toThrow('without a reply');
});

test("v1's compaction does not replace a reply, and one in mid-work does not end it", () => {
  const said = (text, ...more) => ({
    info: { role: 'assistant', finish: 'stop' },
    parts: [{ type: 'text', text }, ...more],
  });
  const around = (message) =>
    V1Messages.parse([
      { info: { role: 'user' }, parts: [{ type: 'text', text: 'Plan.' }] },
      message,
      { info: { role: 'user' }, parts: [{ type: 'compaction' }] },
      { info: { role: 'assistant', mode: 'compaction', finish: 'stop' }, parts: [{ type: 'text', text: 'Summary' }] },
      { info: { role: 'user' }, parts: [{ type: 'text', text: 'Continue if you have next steps', synthetic: true }] },
      said('After.'),
    ]);
  expect(replyOf(around(said('The plan.')))).toBe('The plan.');
  expect(replyOf(around(said('Reading.', { type: 'tool', tool: 'read' })))).toBe('After.');
});
