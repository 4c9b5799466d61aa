import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJsonc } from '../../lib/base/jsonc.ts';
import { withJsoncValue } from '../../lib/base/jsonc-edit.ts';

const TEXT = '{ // top\n  // above a\n  "a": 1, // beside a\n  "b": { "c": 2 } // beside b\n}\n';

test('a new key takes no comment from another', () => {
  expect(withJsoncValue(TEXT, ['d', 'e'], 3)).toBe(
    TEXT.replace('2 } // beside b', '2 }, // beside b\n  "d": {\n    "e": 3\n  }'),
  );
});

test('any edits give the values asked for, and keep every comment', () => {
  const edit = fc.tuple(
    fc.constantFrom(['a'], ['d'], ['b', 'c'], ['b', 'x'], ['y', 'z']),
    fc.option(fc.nat(), { nil: undefined, freq: 2 }),
  );
  const texts = fc.constantFrom(
    TEXT,
    TEXT.replaceAll('\n', '\r\n'),
    TEXT.replace('2 }', '2, },'),
    '{"a":1/* c, */}',
    '',
  );
  const check = (start, edits) => {
    const expected = parseJsonc(start, '');
    let text = start;
    for (const [[first, second], value] of edits) {
      text = withJsoncValue(text, second ? [first, second] : [first], value);
      if (!second) expected[first] = value;
      else if (expected[first] || value !== undefined) expected[first] = { ...expected[first], [second]: value };
    }
    expect(parseJsonc(text, '')).toEqual(expected);
    const comments = (of) => of.match(/\/\/.*|\/\*.*\*\//g);
    expect(comments(text)).toEqual(comments(start));
  };
  fc.assert(fc.property(texts, fc.array(edit, { maxLength: 6 }), check), { seed: 1, numRuns: 500 });
});
