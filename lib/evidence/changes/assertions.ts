const STRING = /(["'`])(?:\\.|(?!\1)[^\\])*\1/g;
const COMMENT_OR_IMPORT = /^\s*(?:\/\/|\/?\*|#|(?:import|from|use|using)\b)|\brequire\(/;
const ASSERTION =
  /\b(?:expect(?=[(.])|[aA]ssert\w*|raises|(?:EXPECT|ASSERT|REQUIRE|CHECK)\w*|require(?=\.[A-Z])|\w*t(?=\.(?:ok|notOk|is|not|true|false|same|match|throws|\w*[eE]quals?|(?:Error|Fatal)f?)\())|\w+\)*\.should\b/;
const NO_SUBJECT =
  /\.\w+|\b(?:expect|[aA]ssert\w*|(?:EXPECT|ASSERT|REQUIRE|CHECK)\w*|s?t|[tT]rue|[fF]alse|null|None|\d+)\b/g;
const MAX_LINE_CHARS = 500;

/** A line of code without the contents of its strings. Empty for a comment or an import. */
export function bareCode(line: string): string {
  const code = line.slice(0, MAX_LINE_CHARS).replace(STRING, '""');
  return COMMENT_OR_IMPORT.test(code) ? '' : code.trim();
}

/** Whether a line asserts something about more than constants. `assert(true)` does not. */
export function assertsSomething(line: string): boolean {
  const code = bareCode(line);
  const start = code.search(ASSERTION);
  return start >= 0 && (code.endsWith('(') || /[a-z]/i.test(code.slice(start).replace(NO_SUBJECT, '')));
}
