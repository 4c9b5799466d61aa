// Each pattern matches a top-level block, up to the brace that closes it in the first column.
const INLINE_TESTS = [
  {
    files: /\.rs$/,
    block:
      /^(?:#\[.*\]\s*\n){0,5}#\[(?:cfg\(test\)|(?:\w+::)?test)\]\s*(?:#\[.*\]\s*){0,5}(?:pub |async )?(?:mod|fn) (?:.*[;}]\s*$|[\s\S]*?^\})\s*/gm,
  },
  { files: /\.[cm]?[jt]sx?$/, block: /^if \(import\.meta\.vitest\) \{[\s\S]*?^\}\s*/gm },
];

/** Separates a source file from the tests that it holds, as Rust's do. */
export function splitInlineTests(name: string, text: string): { code: string; tests: string } {
  const block = INLINE_TESTS.find(({ files }) => files.test(name))?.block;
  return block
    ? { code: text.replace(block, ''), tests: (text.match(block) ?? []).join('') }
    : { code: text, tests: '' };
}

export function joinInlineTests(code: string, tests: string): string {
  return tests && !code.endsWith('\n') ? `${code}\n${tests}` : code + tests;
}
