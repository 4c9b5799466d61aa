import { expect, test } from 'vitest';
import { hasStrayMarker, withoutSection, withSection } from '../../lib/base/marked-section.ts';

const markers = { start: 'start', end: 'end' };
const rewrite = (text, ...bodies) => bodies.reduce((sofar, body) => withSection(sofar, markers, body), text);

test.each(['', 'Mine', 'Mine\n', 'Mine\r\n\r\n'])('a section is added to %j, replaced and removed', (text) => {
  const written = rewrite(text, 'old\n', '$& new\n');
  expect(written).toBe(rewrite(text, '$& new\n'));
  expect(withoutSection(written, markers)).toBe(text);
});

test('a section is replaced where it stands, with the line endings of the text', () => {
  expect(rewrite('A\r\n<!-- start -->\r\nold\r\n<!-- end -->\r\nB', 'new\n')).toBe(
    'A\r\n<!-- start -->\r\nnew\r\n<!-- end -->\r\nB',
  );
});

test.each(['<!-- start -->\nMine\n', 'Mine\n<!-- end -->\n', '<!-- end -->\nMine\n<!-- start -->\n'])(
  "the stray marker in %j never costs a person's text",
  (text) => {
    expect(hasStrayMarker(text, markers)).toBe(true);
    expect(rewrite(text, 'old\n', 'new\n')).toBe(`${text}\n<!-- start -->\nnew\n<!-- end -->\n`);
  },
);

test('a marker in the body stays text', () => {
  expect(rewrite('', 'a\n<!-- end -->\nb\n', 'new\n')).toBe('<!-- start -->\nnew\n<!-- end -->\n');
});
