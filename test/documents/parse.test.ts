import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { parseMarkdown } from '../../lib/documents/parse.ts';

/** Makes a text long enough to be parsed section by section. */
const PADDING = `\`\`\`\n${'x'.repeat(16_000)}\n\`\`\`\n`;
const LINES = ['', '', '# A', '## B *b*', '### ', 'text', '- [ ] box', '  - inner', '  ## inner', '1. one', '> quote'];
const TRAPS = ['```', '~~~', '  ```', '    code', '---', '===', '<!--', '-->', '<div>', '<pre>', '## [a]', '[a]: /b'];

test('a long document reads the same section by section as it does whole', () => {
  const lines = fc.array(fc.constantFrom(...LINES, ...LINES, ...TRAPS), { maxLength: 40, size: 'max' });
  const same = (some, ending) => {
    const text = `${PADDING}# Start\n${some.join(ending)}`;
    for (const each of [text, `${some.join(ending)}\n${PADDING}`])
      expect(parseMarkdown(each)).toEqual(fromMarkdown(each).children);
  };
  fc.assert(fc.property(lines, fc.constantFrom('\n', '\r\n'), same), {
    seed: 15,
    numRuns: 25,
  });
});

test('a document is parsed once, also when others are read in between', () => {
  const [plan, task] = [`# Plan\n${PADDING}## Steps\n`, '# Task\n'];
  const first = parseMarkdown(plan);
  parseMarkdown(task);
  expect(parseMarkdown(plan)).toBe(first);
});
